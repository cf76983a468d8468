import Defuddle, { createMarkdownContent } from "defuddle/full";
import { removeSecrets } from "../secrets.ts";

export type ReadPage = { readonly title: string; readonly url: string; readonly markdown: string };

/** The page's main content, without its navigation and other furniture. */
export function readPage(): ReadPage {
  const url = location.href;
  // Its asynchronous extractors would ask other servers about the page.
  const { title, content } = new Defuddle(document, { url, useAsync: false }).parse();
  // What Markdown cannot express, such as a nested table, is kept as HTML.
  const { body } = new DOMParser().parseFromString(content, "text/html");
  removeSecrets(body);
  return { title: title || document.title, url, markdown: createMarkdownContent(body.innerHTML, url) };
}
