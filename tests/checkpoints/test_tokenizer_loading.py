"""A checkpoint's tokenizer and special tokens, compared with transformers."""

import io
import json

import pytest
import sentencepiece
import tokenizers
import torch
import transformers
from tokenizers.processors import TemplateProcessing
from torch.testing import assert_close

import gpt2viz
from gpt2viz import InputError
from tests.support.random_checkpoints import MODEL_DIMENSIONS, TOKENIZER_CORPUS
from tests.support.references import create_random_gpt2
from tests.support.texts import KOREAN_TEXT

BERT_VOCABULARY = "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "cat", "sat", "it", "sle", "##pt"


@pytest.fixture
def byte_level_directory(tmp_path):
    """A GPT-2 with vocab.json, merges.txt and tokenizer.json, and two spare embedding rows."""
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        TOKENIZER_CORPUS, 300, special_tokens=["<|endoftext|>"], show_progress=False
    )
    create_random_gpt2(vocab_size=302, bos_token_id=0, eos_token_id=0).save_pretrained(tmp_path)
    tokenizer.save_model(str(tmp_path))
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    return tmp_path


@pytest.fixture(scope="module")
def bert_directory(tmp_path_factory):
    """A BERT whose only tokenizer file is vocab.txt."""
    directory = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(BERT_VOCABULARY), **MODEL_DIMENSIONS)
    transformers.BertForMaskedLM(config).save_pretrained(directory)
    (directory / "vocab.txt").write_text("\n".join(BERT_VOCABULARY))
    return directory


def create_llama(**config_overrides):
    """Return a network and a tokenizer that prepends <s>."""
    backend = tokenizers.SentencePieceBPETokenizer()
    backend.train_from_iterator(
        TOKENIZER_CORPUS, 300, special_tokens=["<unk>", "<s>", "</s>"], show_progress=False
    )
    backend.post_processor = TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=backend.get_vocab_size(), **MODEL_DIMENSIONS | config_overrides
    )
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(backend.to_str())
    )
    return transformers.LlamaForCausalLM(config).eval(), tokenizer


@pytest.mark.parametrize(
    ("filename", "content"),
    [("tokenizer_config.json", {"add_prefix_space": True}), ("added_tokens.json", {"zebra": 300})],
)
def test_tokenizer_settings_give_the_ids_of_transformers(byte_level_directory, filename, content):
    text = "the zebra sat"
    default_ids = gpt2viz.load(byte_level_directory, "cpu").trace(text).ids
    (byte_level_directory / filename).write_text(json.dumps(content))
    trace = gpt2viz.load(byte_level_directory, "cpu").trace(text)
    assert trace.ids == transformers.AutoTokenizer.from_pretrained(byte_level_directory).encode(text)
    assert trace.ids != default_ids
    assert trace.words == text.split()


def test_added_token_beyond_the_embedding_is_named_when_used(byte_level_directory):
    tokenizer = transformers.AutoTokenizer.from_pretrained(byte_level_directory)
    tokenizer.add_tokens(["aardvark", "beaver", "zebra"])
    model = gpt2viz.load(byte_level_directory, "cpu", tokenizer=tokenizer)
    assert model.trace("beaver").ids == [301]
    with pytest.raises(InputError, match=r"tokenizer has 303 tokens, but the embedding .* has only 302 rows"):
        model.trace("zebra")


def test_caller_tokenizer_keeps_its_truncation(byte_level_directory):
    tokenizer = tokenizers.Tokenizer.from_file(str(byte_level_directory / "tokenizer.json"))
    expected_ids = tokenizer.encode(KOREAN_TEXT).ids
    tokenizer.enable_truncation(2)
    assert (
        gpt2viz.load(byte_level_directory, "cpu", tokenizer=tokenizer).trace(KOREAN_TEXT).ids == expected_ids
    )
    assert tokenizer.truncation["max_length"] == 2


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("The cat sat", "It slept"),
        ("The cat sat [SEP] It slept", None),
        ("[CLS] The cat sat [SEP] It slept [SEP]", None),
    ],
)
def test_bert_runs_two_segments(bert_directory, text, pair):
    inputs = transformers.AutoTokenizer.from_pretrained(bert_directory)(
        "The cat sat", "It slept", return_tensors="pt"
    )
    assert inputs.token_type_ids.any()
    network = transformers.BertForMaskedLM.from_pretrained(bert_directory, attn_implementation="eager")
    trace = gpt2viz.load(bert_directory, "cpu").trace(text, pair=pair)
    assert trace.ids == inputs.input_ids[0].tolist()
    assert trace.words == ["[CLS]", "The", "cat", "sat", "[SEP]", "It", "slept", "[SEP]"]
    assert_close(
        trace.attention, torch.cat(network(**inputs, output_attentions=True).attentions), atol=1e-4, rtol=0
    )


def test_pair_is_rejected_where_it_has_no_meaning(bert_directory, tiny_model):
    with pytest.raises(InputError, match="pair requires an encoder"):
        tiny_model.trace("a", pair="b")
    with pytest.raises(InputError, match=r"must not contain \[SEP\]"):
        gpt2viz.load(bert_directory, "cpu").trace("the [SEP] cat", pair="it")


@pytest.mark.parametrize("bos", [False, True])
def test_typed_start_token_is_not_doubled(bos):
    network, tokenizer = create_llama()
    trace = gpt2viz.load(network, tokenizer=tokenizer).trace("<s>the cat", bos=bos)
    assert trace.ids == tokenizer.encode("<s>the cat", add_special_tokens=False)
    assert trace.ids.count(1) == 1


@pytest.mark.parametrize("filename", ["config.json", "generation_config.json"])
def test_generation_stops_at_any_listed_end_token(tmp_path, filename):
    network, tokenizer = create_llama()
    prompt_ids = torch.tensor([tokenizer.encode("the cat")])
    end_ids = [2, int(network.generate(prompt_ids, max_new_tokens=3)[0, -1])]
    expected_ids = network.generate(prompt_ids, max_new_tokens=8, eos_token_id=end_ids)[0].tolist()
    network.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    (tmp_path / "generation_config.json").unlink()
    content = json.loads((tmp_path / filename).read_text()) if filename == "config.json" else {}
    (tmp_path / filename).write_text(json.dumps(content | {"eos_token_id": end_ids}))
    assert gpt2viz.load(tmp_path, "cpu").trace("the cat").generate(8).ids == expected_ids


def test_trace_of_ids_equals_trace_of_text(tiny_model):
    expected = tiny_model.trace(KOREAN_TEXT)
    for token_ids in (tiny_model.tokenizer.encode(KOREAN_TEXT).ids, torch.tensor([expected.ids])):
        trace = tiny_model.trace(token_ids)
        assert (trace.ids, trace.tokens, trace.words) == (expected.ids, expected.tokens, expected.words)
        assert_close(trace.attention, expected.attention)


def test_trace_of_ids_accepts_an_incomplete_character_and_rejects_invalid_ids(tiny_model):
    token_ids = tiny_model.trace("간").ids[:1]
    assert tiny_model.trace(token_ids).tokens == ["EA (가…)"]
    for invalid_ids in ([], [50257], [1.5], [[1], [2]]):
        with pytest.raises(InputError):
            tiny_model.trace(invalid_ids)


@pytest.mark.slow
def test_marian_tokenizer_without_a_fast_backend_matches_transformers(tmp_path):
    model_bytes = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the cat sat", "die katze sass"]),
        model_writer=model_bytes,
        model_type="char",
        minloglevel=2,
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model_bytes.getvalue())
    pieces = ["</s>", "<unk>", *map(processor.id_to_piece, range(3, len(processor))), "<pad>"]
    (tmp_path / "vocab.json").write_text(json.dumps({piece: index for index, piece in enumerate(pieces)}))
    for filename in ("source.spm", "target.spm"):
        (tmp_path / filename).write_bytes(model_bytes.getvalue())
    pad_id = len(pieces) - 1
    sizes = {
        "d_model": 16,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "init_std": 0.3,
        "attn_implementation": "eager",
    }
    config = transformers.MarianConfig(
        vocab_size=len(pieces), pad_token_id=pad_id, decoder_start_token_id=pad_id, **sizes
    )
    network = transformers.MarianMTModel(config).eval()
    network.save_pretrained(tmp_path)

    inputs = transformers.AutoTokenizer.from_pretrained(tmp_path)(
        "the cat", text_target="die katze", return_tensors="pt"
    )
    expected = network(**inputs, output_attentions=True)
    gpt2viz.load(tmp_path, "cpu").save_checkpoint(tmp_path / "copy")
    trace = gpt2viz.load(tmp_path / "copy", "cpu").trace("the cat", target="die katze")
    assert (trace.key_words, trace.words) == (["the", "cat", "</s>"], ["<pad>", "die", "katze"])
    assert_close(trace.attention, torch.cat(expected.cross_attentions), atol=1e-4, rtol=0)
