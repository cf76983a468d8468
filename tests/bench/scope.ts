/** Runs `work`, and then all that it passed to `defer`, last first. */
export async function scoped(work) {
  const cleanups = [];
  try {
    return await work((cleanup) => cleanups.unshift(cleanup));
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
