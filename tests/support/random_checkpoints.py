"""Write tiny random BERT, T5 and Llama checkpoints. Only GPT-2's tokenizer is downloaded."""

import shutil

import tokenizers
import torch
import transformers
from huggingface_hub import hf_hub_download
from tokenizers.processors import TemplateProcessing

from tests.support.texts import ANIMAL_TEXT, GPT2_ID, IOI_TEXT, KOREAN_TEXT, generate_text

MODEL_DIMENSIONS = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "initializer_range": 0.3,
}
TOKENIZER_CORPUS = [generate_text(100), generate_text(100, "korean"), ANIMAL_TEXT, IOI_TEXT, KOREAN_TEXT]


def save_random_bert(directory):
    """Write a BERT with a WordPiece tokenizer to `directory`."""
    tokenizer = tokenizers.BertWordPieceTokenizer(lowercase=False)
    tokenizer.train_from_iterator(TOKENIZER_CORPUS, vocab_size=400, show_progress=False)
    special_tokens = [(token, tokenizer.token_to_id(token)) for token in ("[CLS]", "[SEP]")]
    tokenizer.post_processor = TemplateProcessing(single="[CLS] $A [SEP]", special_tokens=special_tokens)
    config = transformers.BertConfig(vocab_size=tokenizer.get_vocab_size(), **MODEL_DIMENSIONS)
    torch.manual_seed(0)
    transformers.BertForMaskedLM(config).save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"))


def save_random_t5(directory):
    """Write a T5 with a SentencePiece-style tokenizer to `directory`."""
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    tokenizer.train_from_iterator(
        TOKENIZER_CORPUS, vocab_size=400, special_tokens=["<pad>", "</s>", "<unk>"], show_progress=False
    )
    tokenizer.post_processor = TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    config = transformers.T5Config(
        vocab_size=tokenizer.get_vocab_size(),
        d_model=32,
        d_kv=8,
        d_ff=48,
        num_layers=2,
        decoder_start_token_id=0,
    )
    torch.manual_seed(0)
    network = transformers.T5ForConditionalGeneration(config)
    # With the default initialization, greedy decoding repeats a single token.
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    network.save_pretrained(directory)
    tokenizer.save(str(directory / "tokenizer.json"))


def save_random_llama(directory):
    """Write a Llama with grouped-query attention and GPT-2's tokenizer to `directory`."""
    config = transformers.LlamaConfig(
        vocab_size=50257, num_key_value_heads=2, bos_token_id=50256, eos_token_id=50256, **MODEL_DIMENSIONS
    )
    torch.manual_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(directory)
    shutil.copy(hf_hub_download(GPT2_ID, "tokenizer.json"), directory)
