#!/usr/bin/env node
const USAGE = `Usage:
  sidewire [--data DIR] [--headless] [-- FLAGS]   open a browser with Sidewire loaded
  sidewire host [--port N] [--data DIR]           serve threads on this computer
       [--listen ADDRESS] [--allow-host NAME] [--no-token]

Both use the model that SIDEWIRE_MODEL names, at OPENAI_BASE_URL with OPENAI_API_KEY or with
ANTHROPIC_API_KEY. With none they use a scripted demo agent.`;

const args = process.argv.slice(2);

try {
  if (args.includes("--help") || args.includes("-h")) console.log(USAGE);
  else if (args[0] === "host") await (await import("./host.ts")).runHost(args.slice(1));
  else await (await import("./launch/launch.ts")).runLaunch(args);
} catch (error) {
  console.error(`sidewire: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
