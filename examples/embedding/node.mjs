// Picks the first option of each question, skips the others, and prints the record.
import { loadStudy } from 'askfew';

const study = await loadStudy('http://127.0.0.1:8080/survey.json');
const interview = study.start({ seed: 1 });
while (!interview.finished) {
  const [question] = interview.page;
  if (question) interview.respond(question.id, question.type === 'single' ? (question.codes?.[0] ?? null) : null);
  else interview.supplySnapshot({ snapshot: 0, items: [] });
}
console.log(JSON.stringify(interview.record()));
