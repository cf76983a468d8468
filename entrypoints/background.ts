import { defineBackground } from "wxt/utils/define-background";
import { start } from "../lib/worker/browser/start.ts";

// In this form WXT reads the options without running the imports, which need the files that it has yet to generate.
export default defineBackground({ main: () => start() });
