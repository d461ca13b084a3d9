// Parses, shifts and formats 8,000 dates with Moment.
const moment = load('moment/moment.js');

function job(variant) {
  const start = moment.utc('2020-01-01T00:00:00Z');
  return Array.from({ length: 8000 }, (_, step) => {
    const date = start.clone().add(step * (7 + variant), 'hours');
    const parsed = moment.utc(date.format('DD MMM YYYY, HH:mm'), 'DD MMM YYYY, HH:mm');
    return `${parsed.startOf('week').format('dddd Do MMMM')} ${date.from(start)} ${date.diff(start, 'months')}`;
  }).join('\n');
}
