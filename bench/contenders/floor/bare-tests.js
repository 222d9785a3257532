// The least that a tool with a test for each sample has to do: a plain POST, and no SDK, transcript or log.
import { Agent, request } from "node:http";
import { afterAll, test } from "vitest";
import { isRight, rows } from "../rows.js";

const url = new URL(`${process.env.OPENAI_BASE_URL}/chat/completions`);
const options = { method: "POST", agent: new Agent({ keepAlive: true }) };
let correct = 0;

function ask(content) {
  return new Promise((resolve, reject) => {
    const read = (response) => {
      let text = "";
      response.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      response.on("end", () => resolve(JSON.parse(text).choices[0].message.content));
    };
    request(url, options, read)
      .on("error", reject)
      .end(JSON.stringify({ model: "mock", messages: [{ role: "user", content }] }));
  });
}

for (const { input, target } of rows) {
  test.concurrent(input, async () => {
    const output = await ask(input);
    correct += Number(isRight(output, target));
  });
}

afterAll(() => console.log(`accuracy ${(correct / rows.length).toFixed(3)}`));
