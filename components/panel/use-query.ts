import { useEffect, useState } from "react";
import { type Problem, problemOf } from "../../lib/model/problem.ts";

export type Query<Value> = { readonly value?: Value; readonly problem?: Problem };

/** The answer to the latest `ask`, which must be memoized. The one before it stays until that arrives. */
export function useQuery<Value>(ask: () => Promise<Value> | undefined): Query<Value> {
  const [answer, setAnswer] = useState<Query<Value>>({});
  useEffect(() => {
    let wanted = true;
    Promise.resolve(ask()).then(
      (value) => wanted && setAnswer({ value }),
      (error) => wanted && setAnswer({ problem: problemOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [ask]);
  return answer;
}
