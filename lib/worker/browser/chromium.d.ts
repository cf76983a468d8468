import "webextension-polyfill";

/** The Chromium APIs that the polyfill's types lack. Firefox has neither. */
declare module "webextension-polyfill" {
  /** https://developer.chrome.com/docs/extensions/reference/api/sidePanel */
  const sidePanel:
    | {
        /** Needs a user gesture, which does not survive an `await`. */
        open(options: { windowId: number }): Promise<void>;
      }
    | undefined;

  /** https://developer.chrome.com/docs/extensions/reference/api/offscreen */
  const offscreen:
    | {
        createDocument(options: { url: string; reasons: readonly "WORKERS"[]; justification: string }): Promise<void>;
        closeDocument(): Promise<void>;
      }
    | undefined;
}
