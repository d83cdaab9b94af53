// Lists a result's answers.

import { element, make } from "./elements.js";

const GRADES = [
  { least: 0.6, name: "likely", heading: "Answer" },
  { least: 0.25, name: "possible", heading: "A possible answer" },
  { least: 0, name: "unlikely", heading: "Only a weak guess" },
];
const LEAST_SCORE_OF_OTHERS = 0.02;

export const gradeOf = (answer) => GRADES.find((grade) => answer.score >= grade.least);
const percent = (score) => (score < 0.005 ? "under 1%" : `${Math.round(100 * score)}%`);

// With "no answer", the spans that come after it are not answers, and the result names the closest passage instead.
export function shownAnswers(result) {
  if (!result.answer) return result.closest ? [{ ...result.closest, answer: "", sentence: result.closest.passage }] : [];
  return result.answers.filter((answer, index) => !index || (answer.answer && answer.score >= LEAST_SCORE_OF_OTHERS));
}

export function headingOf(result, sourceName) {
  if (result.answer) return gradeOf(result).heading;
  return `No answer in ${sourceName}.${result.closest ? " This passage comes closest:" : ""}`;
}

function quotation({ answer, sentence }) {
  const words = answer.split(/\s+/).join(" ");
  const at = words ? sentence.indexOf(words) : -1;
  const parts = at < 0 ? [sentence] : [sentence.slice(0, at), make("strong", {}, words), sentence.slice(at + words.length)];
  return make("span", { className: "sentence" }, ...parts);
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
    button.append(quotation(answer), make("span", { className: "where" }, where));
  }
  return button;
}

export function listAnswers(answers, onChoose) {
  const cards = answers.map(card);
  cards.forEach((button, index) => button.addEventListener("click", () => onChoose(answers[index], button)));
  element("answers").replaceChildren(...cards.map((button) => make("li", {}, button)));
  return cards;
}
