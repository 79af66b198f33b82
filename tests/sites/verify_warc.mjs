// usage: node verify_warc.mjs FILE...
// Reads every record with warcio, checks its digests, and prints the number of responses.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import process from "node:process";
import base32 from "base32-encode";
import { WARCParser } from "warcio";

function digestOf(bytes) {
  return `sha1:${base32(createHash("sha1").update(bytes).digest(), "RFC4648")}`;
}

// With `parseHttp`, warcio yields each record's payload; without, its whole block.
async function verify(path, header, parseHttp) {
  let responses = 0;
  for await (const record of new WARCParser(createReadStream(path), { parseHttp })) {
    const isResponse = record.warcType === "response";
    if (parseHttp && !isResponse && !record.warcHeader(header)) continue;
    const name = `${header} of the ${record.warcType} for ${record.warcTargetURI} in ${path}`;
    assert.equal(record.warcHeader(header), digestOf(await record.readFully(false)), name);
    if (isResponse) responses++;
  }
  return responses;
}

let total = 0;
for (const path of process.argv.slice(2)) {
  const responses = await verify(path, "WARC-Block-Digest", false);
  assert.equal(await verify(path, "WARC-Payload-Digest", true), responses);
  total += responses;
}
process.stdout.write(`${total}\n`);
