// node validate.js FILE: prints, as JSON, the errors that Khronos's validator finds in a glTF file.
import { readFileSync } from "node:fs";
import { validateBytes } from "gltf-validator";

const ERROR = 0;

const report = await validateBytes(new Uint8Array(readFileSync(process.argv[2])), { maxIssues: 0 });
console.log(JSON.stringify(report.issues.messages.filter((message) => message.severity === ERROR)));
