import { t } from "#i18n";
import type { ToolPart } from "../../lib/model/message.ts";
import { FileView } from "./file-view.tsx";
import { Output } from "./output.tsx";

const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

export function ToolDetail({ tool: { toolName, input, output, metadata } }: { tool: ToolPart }) {
  const call = Object.entries(input).map(([name, value]) => `${name}: ${asText(value)}`);
  return (
    <>
      <Output title={toolName} text={metadata?.diff || call.join("\n")} diff={Boolean(metadata?.diff)} />
      {output != null && output !== "" && <Output title={t("thread.result")} text={asText(output)} />}
      {metadata?.images?.map((image) => (
        <FileView key={image.url} file={image} />
      ))}
    </>
  );
}
