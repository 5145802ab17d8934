// The verdict on a cluster's health, and what it rests on.

/** @type {(diagnosis: Diagnosis, chosen: number) => void} */
function drawDiagnosis({verdict, runs, tables}, chosen) {
  byId('health').textContent = verdict;
  const names = ['measured', 'expected'];
  const jobs = along((runs.length > 0 ? runs[chosen].points : []).map(point => ({
    rows: names.filter(name => point[name] > 0).map(name => ({
      name, size: point.size, time: point[name], busbw: point.bus_bytes / point[name] / 1e9,
      selector: name === 'expected'}))})), BY_SIZE);
  for (const field of ['time', 'busbw']) drawCurves(field, jobs, BY_SIZE, [], names, `diagnosed-${field}`);
  byId('evidence').replaceChildren();
  tables.forEach(({title, columns, rows}, index) => {
    append(byId('evidence'), 'h2', title);
    append(byId('evidence'), 'table').id = `evidence-${index}`;
    tabulate(`evidence-${index}`, columns, rows);
  });
}
