// The Share menu's compact export.
export default {
  "export.compact": ["Export for a blog post", "블로그용으로 내보내기"],
  "export.compact.description": ["A small file: the sentence and the table", "문장과 표만 담은 작은 파일"],
};
