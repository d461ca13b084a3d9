// Applies a stream of changes to a nested Immutable.js store, then groups and sorts it.
const immutable = load('immutable/dist/immutable.js');

function job(variant) {
  let store = immutable.fromJS({ users: {}, log: [] });
  for (let step = 0; step < 30000; step++) {
    const id = 'user ' + (step * (31 + variant)) % 3001;
    store = store
      .updateIn(['users', id], immutable.Map({ id, visits: 0, tags: immutable.Set() }), user =>
        user.update('visits', visits => visits + 1).update('tags', tags => tags.add(step % 7)))
      .update('log', log => log.push(step));
  }
  const groups = store.get('users').toList().sortBy(user => user.get('id')).groupBy(user => user.get('tags').size);
  return JSON.stringify([groups.toJS(), store.get('log').reduce((sum, step) => sum + step)]);
}
