/** Runs `work`, and then all that it passed to `defer`, last first, even if one of its listeners throws. */
export async function scoped(work) {
  const cleanups = [];
  let fail;
  try {
    return await new Promise((resolve, reject) => {
      fail = reject;
      process.on("uncaughtException", fail);
      work((cleanup) => cleanups.unshift(cleanup)).then(resolve, reject);
    });
  } finally {
    for (const cleanup of cleanups) await cleanup();
    process.off("uncaughtException", fail);
  }
}
