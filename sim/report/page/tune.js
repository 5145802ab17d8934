// The page of `collsim tune`.

/** @type {(tuning: Tuning) => Page} */
function tuningPage({jobs, tables}) {
  // The library's own choice stays grey, as the ranges do in which it is kept.
  assignStyles(distinct([...jobs.flatMap(job => job.rows.filter(row => !row.dashed)),
    ...tables.flatMap(table => table.ranges)].map(each => each.name).filter(Boolean)));
  return {
    titles: tables.map(table => `${table.chart}, ${scaleOf(table)}`),
    sections: ['sweep'],
    choices: new Choices(tables.map(table => ({keys: table.keys, table}))),
    show({table}) {
      const chart = {subject: `${table.chart}, ${scaleOf(table)}`, by: BY_SIZE, ranges: table.ranges,
        jobs: along(jobs.filter(job => job.table === table.number), BY_SIZE)};
      for (const field of ['time', 'busbw']) drawCurves(field, field, chart);
      drawWinners(table.chart, tables.filter(other => other.chart === table.chart)
        .map(other => ({label: scaleOf(other), ranges: other.ranges, target: other, isChosen: other === table})));
      tabulate('ranges', [table.table]);
      list(byId('range-notes'), table.notes.filter(Boolean));
    },
  };
}
