export { localStorageSessionBackend, localStorageSessionNamespace } from "../outbox/stores/local-storage.ts";
export { LocalStorageComposerDrafts } from "../react/local-storage/composer-drafts.ts";
export { LocalStorageSession } from "../react/local-storage/session.ts";
