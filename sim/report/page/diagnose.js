// The page of `collsim diagnose`: the verdict on a cluster's health, and what it rests on.

/** @type {(diagnosis: Diagnosis) => Page} */
function diagnosisPage({healthy, verdict, findings, runs, tables}) {
  assignStyles(['measured', 'expected']);
  byId('assessment').textContent = verdict;
  list(byId('evidence'), findings);
  tabulate('tables', tables);
  return {
    titles: [healthy ? 'Healthy' : 'Not healthy'],
    sections: ['measurements'],
    choices: new Choices(runs.map(run => ({keys: {run: run.name}, run})), ['run']),
    show: ({run}) => drawMeasured(run.name, run.points, 'expected'),
  };
}
