/** For `node --import`: a program's imports of `sidewire/…` then load the source, which no build can outdate. */
import { registerHooks } from "node:module";

registerHooks({
  resolve(specifier, context, next) {
    const entry = /^sidewire\/(.+)/.exec(specifier)?.[1];
    return next(entry ? new URL(`../../lib/exports/${entry}.ts`, import.meta.url).href : specifier, context);
  },
});
