import { once } from "node:events";
import { createServer } from "node:http";
import { listen } from "./process.ts";

/** Makes `site.test` this computer, so that a page is outside the hosts that the manifest holds. */
export const SITE_FLAGS = ["--host-resolver-rules=MAP site.test 127.0.0.1"];

/** Serves `files` by path. One is HTML, or `[type, body]`; any other path is a 404. */
export async function startSite(files) {
  const server = createServer((request, response) => {
    const file = files[new URL(request.url, "http://site.test").pathname];
    const [type, body] = Array.isArray(file) ? file : ["text/html; charset=utf-8", file];
    response.writeHead(file ? 200 : 404, { "content-type": type }).end(body);
  });
  const port = await listen(server);
  return {
    local: `http://localhost:${port}`,
    foreign: `http://site.test:${port}`,
    async stop() {
      server.closeAllConnections();
      await once(server.close(), "close");
    },
  };
}
