import { now, sleep } from "../clock.ts";
import { median } from "../report.ts";

const SAMPLES = 7;

/** Keeps the body with the sender, and returns a function that posts it and answers with the time that it began. */
const poster = ({ url, body }) => {
  return async () => {
    const start = performance.timeOrigin + performance.now();
    await (await fetch(url, { method: "POST", body: JSON.stringify(body) })).text();
    return start;
  };
};

/** How much longer the worker's bare `fetch` of the model's last request takes than one of its last message alone, in ms. */
export async function historyCost(model, browser) {
  const time = async (body) => {
    const request = { url: `${model.url}/chat/completions`, body };
    const post = await browser.context.serviceWorkers().at(-1).evaluateHandle(poster, request);
    return median(SAMPLES, async () => {
      await sleep(100);
      const arrival = model.next().then((turn) => {
        const at = now();
        turn.finish();
        return at;
      });
      const start = await post.evaluate((post) => post());
      return (await arrival) - start;
    });
  };
  const { body } = model.turns.at(-1);
  return Math.max(0, (await time(body)) - (await time({ ...body, messages: body.messages.slice(-1) })));
}
