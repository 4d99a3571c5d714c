// The runner of conformance.py for DasContextJs, as Lodestar imports it. With the argument "async"
// it uses the promises.
import { createInterface } from "node:readline";
import { DasContextJs } from "@crate-crypto/node-eth-kzg";

const context = DasContextJs.create({ usePrecomp: true });
const prefix = process.argv.includes("async") ? "async_" : "";

function parse(name, argument) {
  const words = argument === "-" ? [] : argument.split(",");
  const values = words.map((word) =>
    word.startsWith("0x") ? Buffer.from(word.slice(2), "hex") : BigInt(word),
  );
  return /^recover|batch$/.test(name) ? values : values[0];
}

function show(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("hex");
  if (typeof value === "boolean") return String(value);
  return (Array.isArray(value) ? value : [value.cells, value.proofs]).map(show).join("");
}

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...words] = line.split(" ");
  const method =
    context[(prefix + name).replace(/_(.)/g, (_, letter) => letter.toUpperCase())].bind(context);
  try {
    console.log(show(await method(...words.map((word) => parse(name, word)))));
  } catch {
    console.log("error");
  }
}
