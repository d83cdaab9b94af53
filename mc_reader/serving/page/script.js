// Ties the page's controls together.

import { gradeOf, headingOf, listAnswers, shownAnswers } from "./answers.js";
import { call, setToken, takeTokenFromAddress } from "./api.js";
import { element, make } from "./elements.js";
import { fileSource, folderSource, pastedSource } from "./sources.js";
import { hideDocument, showDocument, spanIn } from "./viewer.js";

const pasted = pastedSource(element("passage"));
let sources = [pasted];
let chosen = pasted;
let maxBytes = Infinity;
let running = new AbortController();

function tell(text, { isError = false, isBusy = false } = {}) {
  element("status").textContent = text;
  element("status").classList.toggle("error", isError);
  if (!isBusy && document.activeElement === element("cancel")) element("ask").focus();
  element("cancel").hidden = !isBusy;
}

function report(error) {
  tell(error.message, { isError: true });
  if (error.status !== 401) return;
  element("sign-in").hidden = false;
  element("token").focus();
}

// One task runs at a time: a new one ends the one before, whose work the server then stops too.
// A task changes the page only through the function that it returns, so one that was ended changes nothing.
async function run(waiting, task) {
  running.abort();
  const { signal } = (running = new AbortController());
  tell(waiting, { isBusy: true });
  try {
    const show = await task(signal);
    if (!signal.aborted) show();
  } catch (error) {
    if (!signal.aborted) report(error);
  }
}

function clearResults() {
  running.abort();
  tell("");
  element("answers").replaceChildren();
  hideDocument();
}

function showNotices() {
  const { notices = [], isFolder } = chosen;
  const summary = isFolder ? `Files that could not be read: ${notices.length}` : "Parts of this file were left out";
  element("notices").hidden = !notices.length;
  element("notices").querySelector("summary").textContent = summary;
  element("notices").querySelector("ul").replaceChildren(...notices.map((notice) => make("li", {}, notice)));
}

function choose(source) {
  chosen = source;
  clearResults();
  showNotices();
  element("passage").hidden = source !== pasted;
  if (!source.isFile) return;
  run(`Opening ${source.name}…`, async (signal) => {
    const text = await source.textOf(null, signal);
    return () => {
      tell(`Opened ${source.name}.`);
      showNotices();
      showDocument(source.name, text);
    };
  });
}

function offer(offered, first) {
  sources = offered;
  const choices = sources.map((source) => {
    const radio = make("input", { type: "radio", name: "source", checked: source === first });
    radio.addEventListener("change", () => choose(source));
    return make("label", {}, radio, source.label);
  });
  element("sources").replaceChildren(...choices);
  if (first !== chosen) choose(first);
}

function openFiles(files) {
  const opened = Array.from(files, (file) => fileSource(file, maxBytes));
  if (!opened.length) return;
  const kept = sources.filter((source) => !(source.isFile && opened.some(({ name }) => name === source.name)));
  offer([...kept, ...opened], opened[0]);
  element("question").focus();
}

function mark(text, answer, card) {
  if (answer.answer && spanIn(text, answer) !== answer.answer) throw new Error("The file has changed. Ask again.");
  for (const other of element("answers").querySelectorAll("button")) other.ariaCurrent = String(other === card);
  const title = answer.file ? `${answer.file}, ${answer.place}` : chosen.label;
  showDocument(title, text, answer, answer.answer && gradeOf(answer).name).scrollIntoView({ block: "nearest" });
}

function ask(source, question) {
  clearResults();
  run("Reading…", async (signal) => {
    const [result, text] = await Promise.all([
      source.ask(question, signal),
      source.isFolder ? null : source.textOf(null, signal),
    ]);
    const [heading, answers] = [headingOf(result, source.name), shownAnswers(result)];
    const open = (answer, card) =>
      run(`Opening ${answer.file ?? source.name}…`, async (signal) => {
        const whole = await source.textOf(answer, signal);
        return () => {
          tell(heading);
          mark(whole, answer, card);
        };
      });
    return () => {
      tell(heading);
      showNotices();
      const cards = listAnswers(answers, open);
      element("results").scrollIntoView({ block: "nearest" });
      if (text && answers.length) mark(text, answers[0], cards[0]);
    };
  });
}

async function connect() {
  takeTokenFromAddress();
  try {
    const { folder, suffixes, max_bytes } = await call("sources");
    maxBytes = max_bytes;
    element("file").accept = suffixes.join();
    if (!element("sign-in").hidden) tell("");
    element("sign-in").hidden = true;
    if (!folder) return;
    const source = folderSource(folder);
    const isInUse = chosen.isFile || (chosen === pasted && element("passage").value);
    offer([source, ...sources.filter((other) => !other.isFolder)], isInUse ? chosen : source);
    if (!isInUse) element("question").focus();
  } catch (error) {
    report(error);
  }
}

function cancel() {
  if (element("cancel").hidden) return;
  running.abort();
  tell("Cancelled.");
}

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  ask(chosen, element("question").value);
});
element("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(element("token").value);
  connect();
});
element("passage").addEventListener("input", clearResults);
element("cancel").addEventListener("click", cancel);
element("open").addEventListener("click", () => element("file").click());
element("file").addEventListener("change", ({ target }) => {
  openFiles(target.files);
  target.value = ""; // Else choosing the same file again is no change.
});
addEventListener("keydown", ({ key }) => key === "Escape" && cancel());
addEventListener("hashchange", connect);
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  openFiles(event.dataTransfer.files);
});

offer(sources, chosen);
connect();
