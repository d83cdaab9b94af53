// What a question can be asked of. Each source has a `label`, `ask` and `textOf`, and may have `notices`.

import { call } from "./api.js";

const top_k = 3;

export function folderSource({ name, files, faults }) {
  return {
    name,
    label: `${name} (${files.toLocaleString("en")} ${files === 1 ? "file" : "files"})`,
    notices: faults,
    isFolder: true,
    ask: (question, signal) => call("ask", { body: JSON.stringify({ question, top_k }), signal }),
    textOf: async ({ file }, signal) => (await call("document", { query: { file }, signal })).text,
  };
}

export function pastedSource(textarea) {
  return {
    name: "this text",
    label: "Pasted text",
    async ask(question, signal) {
      if (!textarea.value.trim()) throw new Error("Paste a text or open a file first.");
      return call("answer", { body: JSON.stringify({ passage: textarea.value, question, top_k }), signal });
    },
    textOf: async () => textarea.value,
  };
}

// The file itself is asked, and not its text, which has lost its headings, tables and pages.
export function fileSource(file, maxBytes) {
  const { name } = file;
  let content, text;
  // A copy, as a browser refuses to read a file again once it has changed on the disk.
  async function body() {
    if (file.size > maxBytes) throw new Error(`${name} is over the limit of ${maxBytes / 2 ** 20} MB.`);
    content ??= await file.arrayBuffer().catch(() => {
      throw new Error(`${name} cannot be opened. It may be a folder, or have been moved.`);
    });
    return content;
  }
  return {
    name,
    label: name,
    isFile: true,
    ask: async (question, signal) => call("ask-file", { query: { name, question, top_k }, body: await body(), signal }),
    async textOf(_, signal) {
      if (text === undefined) {
        ({ text, notices: this.notices } = await call("extract", { query: { name }, body: await body(), signal }));
      }
      return text;
    },
  };
}
