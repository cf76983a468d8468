import { spawn } from "node:child_process";
import { createWriteStream, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { end, freePort, hasProgram, printed } from "./process.ts";
import { CACHE, run } from "./python.ts";

export const SMOL = "smol";

const HOME = join(CACHE, "ollama");
const WEIGHTS = `${process.env.HF_ENDPOINT ?? "https://huggingface.co"}/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main`;
const FILES = [
  "config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "model.safetensors",
];
/** It is slow without a GPU, so its replies are short. */
const MODELFILE = `FROM .
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0
PARAMETER num_predict 12
`;

async function findOllama() {
  const installed = join(HOME, "env/bin/ollama");
  if (existsSync(installed)) return installed;
  if (hasProgram("ollama")) return "ollama";
  if (!hasProgram("micromamba")) throw new Error("These tests need Ollama. Install it, or micromamba.");
  await run("micromamba", ["create", "-y", "-p", join(HOME, "env"), "-c", "conda-forge", "ollama=0.24.0=cpu*"]);
  return installed;
}

async function importModel(program, env) {
  const folder = join(HOME, "download");
  mkdirSync(folder, { recursive: true });
  for (const name of FILES) {
    const response = await fetch(`${WEIGHTS}/${name}`);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    await pipeline(response.body, createWriteStream(join(folder, name)));
  }
  writeFileSync(join(folder, "Modelfile"), MODELFILE);
  await run(program, ["create", SMOL], { cwd: folder, env });
  rmSync(folder, { recursive: true });
}

/** A real Ollama on a port of its own, with one small text-only model. The first call installs both. */
export async function startOllama() {
  const [program, port] = await Promise.all([findOllama(), freePort()]);
  const url = `http://127.0.0.1:${port}`;
  mkdirSync(HOME, { recursive: true });
  const env = { ...process.env, HOME, OLLAMA_HOST: url, OLLAMA_MODELS: join(HOME, "models"), OLLAMA_NO_CLOUD: "1" };
  const child = spawn(program, ["serve"], { env, detached: true });
  const stop = () => end(child, "SIGKILL", { group: true });
  try {
    await printed(child, /Listening on/);
    const { models } = await (await fetch(`${url}/api/tags`)).json();
    if (models.length === 0) await importModel(program, env);
  } catch (error) {
    await stop();
    throw error;
  }
  return { url, stop };
}
