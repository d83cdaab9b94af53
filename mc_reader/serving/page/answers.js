// Lists a result's answers.

import { element, make } from "./elements.js";

const GRADES = [
  { least: 0.6, name: "likely", heading: "Answer" },
  { least: 0.25, name: "possible", heading: "A possible answer" },
  { least: 0, name: "unlikely", heading: "Only a weak guess" },
];
const LEAST_SCORE_OF_OTHERS = 0.02;
const AROUND_A_SENTENCE = 80;

export const gradeOf = (answer) => GRADES.find((grade) => answer.score >= grade.least);
const percent = (score) => (score < 0.005 ? "under 1%" : `${Math.round(100 * score)}%`);

// With "no answer", the spans that come after it are not answers, and the result names the closest passage instead.
export function shownAnswers(result) {
  if (!result.answer) return result.closest ? [{ ...result.closest, answer: "" }] : [];
  return result.answers.filter((answer, index) => !index || (answer.answer && answer.score >= LEAST_SCORE_OF_OTHERS));
}

export function headingOf(result, sourceName) {
  if (result.answer) return gradeOf(result).heading;
  return `No answer in ${sourceName}.${result.closest ? " This passage comes closest:" : ""}`;
}

const onOneLine = (text) => text.trim().split(/\s+/).join(" ");
const opening = (text, length) => (text.length > length ? text.slice(0, length).replace(/ \S*$/, " …") : text);
const ending = (text, length) => (text.length > length ? text.slice(-length).replace(/^\S* /, "… ") : text);

function splitAt(text, part) {
  const at = text.indexOf(part);
  return at < 0 ? null : [text.slice(0, at), text.slice(at + part.length)];
}

// The answer in its sentence, and that in a little of its passage.
function quotation({ answer, sentence, passage }) {
  if (!answer) return [opening(onOneLine(passage), 4 * AROUND_A_SENTENCE)];
  [answer, sentence, passage] = [answer, sentence, passage].map(onOneLine);
  const [before, after] = splitAt(passage, sentence) ?? ["", ""];
  const halves = splitAt(sentence, answer);
  const middle = halves ? [halves[0], make("strong", {}, answer), halves[1]] : [sentence];
  return [ending(before, AROUND_A_SENTENCE), ...middle, opening(after, AROUND_A_SENTENCE)];
}

function card(answer) {
  const button = make("button", { type: "button" });
  if (answer.answer) {
    const { name } = gradeOf(answer);
    const score = make("span", { className: "score" }, `${name}, ${percent(answer.score)}`);
    score.style.setProperty("--share", `${100 * answer.score}%`);
    button.className = name;
    button.append(make("span", { className: "answer" }, answer.answer), score);
  }
  if (answer.file) {
    const where = [answer.file, answer.place, answer.heading].filter(Boolean).join(" · ");
    button.append(make("span", { className: "passage" }, ...quotation(answer)));
    button.append(make("span", { className: "where" }, where));
  }
  return button;
}

export function listAnswers(answers, onChoose) {
  const cards = answers.map(card);
  cards.forEach((button, index) => button.addEventListener("click", () => onChoose(answers[index], button)));
  element("answers").replaceChildren(...cards.map((button) => make("li", {}, button)));
  return cards;
}
