/** Works out one result for each object, so that a result keeps its identity for as long as its source does. */
export function memoized<Source extends object, Result>(
  derive: (source: Source) => Result,
): (source: Source) => Result {
  const results = new WeakMap<Source, Result>();
  return (source) => {
    if (!results.has(source)) results.set(source, derive(source));
    return results.get(source) as Result;
  };
}
