/** Wraps `render` so that a call is skipped if its arguments are identical to those of the previous call. */
export function memoizeRender(render) {
  let previousArguments = null;
  return (...currentArguments) => {
    const isUnchanged =
      previousArguments && currentArguments.every((value, index) => Object.is(value, previousArguments[index]));
    if (isUnchanged) return;
    previousArguments = currentArguments;
    render(...currentArguments);
  };
}
