/**
 * Built in place of the modules that speak HTTP to a model, so that the real model driver runs. The agent reaches it
 * as what `fetchFor` returned.
 */
export const serverModels = (server) => server.fetch;
export const modelAgent = ({ models }) => models;
export const probeServer = async ({ address }) => ({ address, models: [{ id: "scripted" }] });
