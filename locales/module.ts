/** Joins `locales/<language>/<subject>.yml` into `_locales`, with the subject as each key's first word. */
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { generateChromeMessagesText, generateTypeText, parseMessagesFile } from "@wxt-dev/i18n/build";
import { addAlias, defineWxtModule } from "wxt/modules";

async function readLanguage(folder: string) {
  const subjects = (await readdir(folder)).map(async (file) => {
    const messages = await parseMessagesFile(join(folder, file));
    return messages
      .filter(({ key }) => !key[0]?.startsWith("@@"))
      .map((message) => ({ ...message, key: [basename(file, ".yml"), ...message.key] }));
  });
  return (await Promise.all(subjects)).flat();
}

export default defineWxtModule((wxt) => {
  const root = join(wxt.config.root, "locales");
  const entry = join(wxt.config.wxtDir, "i18n.ts");
  addAlias(wxt, "#i18n", entry);

  wxt.hook("prepare:types", async (_, files) => {
    const text = `import { createI18n } from "@wxt-dev/i18n";
${generateTypeText(await readLanguage(join(root, "en")))}
export const { t } = createI18n<GeneratedI18nStructure>();`;
    files.push({ path: entry, text });
  });

  wxt.hook("build:publicAssets", async (_, assets) => {
    for (const language of await readdir(root, { withFileTypes: true })) {
      if (!language.isDirectory()) continue;
      const contents = generateChromeMessagesText(await readLanguage(join(root, language.name)));
      assets.push({ contents, relativeDest: `_locales/${language.name}/messages.json` });
    }
  });
});
