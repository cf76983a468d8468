import type { Token } from "markdown-it";
import { createContext, createElement, type ReactNode, use } from "react";
import { Formula } from "./formula.tsx";
import { Image } from "./image.tsx";
import { inlineTokens, type References } from "./syntax.ts";

export const ReferencesContext = createContext<References | undefined>(undefined);

const MAX_INLINE_CHARS = 32_768;
const MAX_INLINE_DEPTH = 16;
const FOLLOWABLE = /^(?:https?:\/\/|mailto:)/i;
/** Text without these needs no parse. */
const ANY_MARKUP = /[\\`*_~[<&$@\0]|:\/\/|www\.| \n|\n[ \t]/i;

const attribute = (token: Token, name: string) => String(token.attrGet(name) ?? "");

function link(token: Token, children: ReactNode[], key: number): ReactNode {
  const href = attribute(token, "href");
  if (FOLLOWABLE.test(href)) {
    // The tooltip is the address, not the reply's title for it: a side panel has no status bar.
    return createElement("a", { key, href, title: href, target: "_blank", rel: "noreferrer" }, children);
  }
  // CommonMark reads <std::vector> as a link.
  if (token.markup === "autolink") return `<${children.join("")}>`;
  return createElement("span", { key, title: href }, children);
}

function leaf(token: Token, key: number): ReactNode {
  switch (token.type) {
    case "softbreak":
      return "\n";
    case "hardbreak":
      return <br key={key} />;
    case "code_inline":
      return <code key={key}>{token.content}</code>;
    case "math_inline":
    case "math_display":
      return <Formula key={key} tex={token.content} source={token.markup} display={token.type === "math_display"} />;
    case "image": {
      const alt = token.children?.map(({ content }) => content).join("") ?? "";
      return <Image key={key} source={attribute(token, "src")} alt={alt} />;
    }
    default:
      return token.content;
  }
}

function elementsOf(tokens: readonly Token[]): ReactNode[] {
  const open: { token: Token; siblings: ReactNode[] }[] = [];
  let nodes: ReactNode[] = [];
  let depth = 0;
  for (const token of tokens) {
    depth += token.nesting;
    if (token.nesting === 0) {
      const node = leaf(token, nodes.length);
      if (node) nodes.push(node);
    } else if (token.nesting > 0 && depth <= MAX_INLINE_DEPTH) {
      open.push({ token, siblings: nodes });
      nodes = [];
    } else if (depth < open.length) {
      const { token: opener = token, siblings = [] } = open.pop() ?? {};
      const key = siblings.length;
      const tag = opener.tag === "s" ? "del" : opener.tag;
      siblings.push(tag === "a" ? link(opener, nodes, key) : createElement(tag, { key }, ...nodes));
      nodes = siblings;
    }
  }
  return nodes;
}

/** Parsed as its block renders, so that a text that has not changed is not parsed again. */
export function inline(text: string): ReactNode {
  if (text.length > MAX_INLINE_CHARS || !ANY_MARKUP.test(text)) return text;
  return elementsOf(inlineTokens(text, text.includes("]") ? use(ReferencesContext) : undefined));
}
