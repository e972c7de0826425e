export const containsHangul = (text) => /[가-힣]/.test(text);
