export { growthOf } from "../statewire/wire/text.ts";
