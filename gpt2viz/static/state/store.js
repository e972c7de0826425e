// Observable stores that hold the view state as one immutable object.
import { getDefaultState } from "./schema.js";

export function createStore(initialState) {
  const listeners = [];
  const navigationListeners = [];
  const revisions = {};
  const store = {
    state: { ...getDefaultState(), ...initialState },
    update(changes) {
      for (const field of Object.keys(changes)) revisions[field] = store.getRevision(field) + 1;
      store.state = { ...store.state, ...changes };
      for (const listener of listeners) listener(store.state);
    },
    /** An update that replaces the user's text or view, and therefore gets its own history entry. */
    navigate(changes) {
      for (const listener of navigationListeners) listener(store.state, { ...store.state, ...changes });
      store.update(changes);
    },
    /** Returns the number of updates that have assigned `field`, even with an unchanged value. */
    getRevision: (field) => revisions[field] ?? 0,
    /** Calls `listener(state)` immediately and after every update. */
    subscribe(listener) {
      listeners.push(listener);
      listener(store.state);
    },
    /** Calls `listener(previousState, nextState)` before each navigation. */
    onNavigate: (listener) => navigationListeners.push(listener),
  };
  return store;
}

/**
 * A store for an embedded view, whose state is part of the page's state and therefore of its link.
 *
 * @param parent The page's store.
 * @param options.parentFields Maps each shared field of the view to its field in `parent`.
 * @param options.getOverrides Returns further values of the view's state, computed from the parent's state.
 * @param options.isActive Receives the parent's state. Listeners are called only while it returns true.
 */
export function createDerivedStore(parent, { parentFields, getOverrides, isActive }) {
  const localStore = createStore(deriveValues(parent.state));

  function deriveValues(parentState) {
    const entries = Object.entries(parentFields).map(([field, parentField]) => [field, parentState[parentField]]);
    return { ...Object.fromEntries(entries), ...getOverrides(parentState) };
  }

  // An assignment of an unchanged value also counts, because the selection tracker must observe its revision.
  const getRevisionKey = () => Object.values(parentFields).map(parent.getRevision).join();
  let revisionKey = getRevisionKey();
  parent.subscribe((parentState) => {
    const values = deriveValues(parentState);
    const hasChanged = Object.keys(values).some((field) => values[field] !== localStore.state[field]);
    if (!(hasChanged || revisionKey !== getRevisionKey()) || !isActive(parentState)) return;
    revisionKey = getRevisionKey();
    localStore.update(values);
  });

  return {
    get state() {
      return localStore.state;
    },
    update(changes) {
      const { shared = [], local = [] } = Object.groupBy(Object.entries(changes), ([field]) =>
        field in parentFields ? "shared" : "local",
      );
      if (shared.length > 0)
        parent.update(Object.fromEntries(shared.map(([field, value]) => [parentFields[field], value])));
      if (local.length > 0) localStore.update(Object.fromEntries(local));
    },
    getRevision: (field) =>
      field in parentFields ? parent.getRevision(parentFields[field]) : localStore.getRevision(field),
    subscribe: localStore.subscribe,
  };
}
