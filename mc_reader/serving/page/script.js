const element = (id) => document.getElementById(id);
const make = (tag, text) => Object.assign(document.createElement(tag), { textContent: text });
const percent = (score) => (score < 0.005 ? "under 1%" : `${Math.round(100 * score)}%`);

function tell(text, isError = false) {
  element("status").textContent = text;
  element("status").classList.toggle("error", isError);
}

async function post(path, body, waiting, show) {
  tell(waiting);
  element("ask").disabled = true;
  element("answers").replaceChildren();
  element("marked").hidden = true;
  try {
    const response = await fetch(path, { method: "POST", body });
    const result = await response.json();
    if (!response.ok) throw new Error(result.error);
    show(result);
  } catch (error) {
    tell(error.message, true);
  } finally {
    element("ask").disabled = false;
  }
}

// Offsets count code points, and JavaScript's strings count UTF-16 units, so the text comes as an array.
function mark(characters, answers, chosen) {
  const cuts = [...new Set([0, characters.length, ...answers.flatMap((a) => [a.start, a.end])])].sort((a, b) => a - b);
  const parts = cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const text = characters.slice(start, end).join("");
    const covering = answers.filter((answer) => answer.start <= start && end <= answer.end);
    if (!covering.length) return text;
    const part = make("mark", text);
    part.title = covering.map((answer) => `${answer.answer}: ${percent(answer.score)}`).join("\n");
    part.classList.toggle("chosen", covering.includes(chosen));
    return part;
  });
  const box = element("marked");
  box.replaceChildren(...parts);
  box.hidden = false;
  box.scrollTop = (box.querySelector(".chosen")?.offsetTop ?? 0) - box.clientHeight / 3;
}

function showAnswers(passage, result) {
  const characters = Array.from(passage);
  const answers = result.answers.filter((answer) => answer.answer);
  tell(result.answer ? "Best answers" : `No answer in this text (${percent(result.score)}). The nearest spans are:`);
  for (const answer of answers) {
    const button = make("button", answer.answer);
    button.addEventListener("click", () => mark(characters, answers, answer));
    element("answers").appendChild(make("li", "")).append(button, make("span", percent(answer.score)));
  }
  mark(characters, answers, result.answer ? answers[0] : null);
}

function open(file) {
  post(`extract?name=${encodeURIComponent(file.name)}`, file, `Opening ${file.name}…`, (result) => {
    element("passage").value = result.text.trim();
    tell(`Opened ${file.name}.`);
    element("question").focus();
  });
}

element("form").addEventListener("submit", (event) => {
  event.preventDefault();
  const passage = element("passage").value;
  const body = JSON.stringify({ passage, question: element("question").value });
  post("answer?top_k=3", body, "Reading…", (result) => showAnswers(passage, result));
});
element("file").addEventListener("change", (event) => event.target.files.length && open(event.target.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  if (event.dataTransfer.files.length > 1) tell("Drop one file at a time.", true);
  else open(event.dataTransfer.files[0]);
});
