// Calls the server through types generated from the OpenAPI document.
import createClient from "openapi-fetch";
import type { paths } from "./treeline.mjs";

declare const process: { argv: string[] };
const client = createClient<paths>({ baseUrl: process.argv[2] });

const { data } = await client.POST("/v1/analyze", { body: { text: "We left.", offsets: "utf16" } });
if (typeof data !== "object" || !("documents" in data)) throw new Error("no analysis");
console.log(data.documents[0].sentences[0].words.map((word) => word.lemma).join(" "));

const { error } = await client.POST("/v1/tag", { body: { text: "", model: "xx" } });
console.log(error?.code);

// @ts-expect-error The types must refuse a unit that the service does not have.
await client.POST("/v1/tag", { body: { text: "", offsets: "bytes" } });
