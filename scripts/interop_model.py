"""Make the small model that the interop tests and the evaluation serve, in the given folder.

The hub has its weights as safetensors, which Ollama cannot import for this architecture. So they
are converted to `model.gguf`, for Ollama and llama.cpp. `Modelfile` gives Ollama the model's own
chat template as a Go template, without which it offers no tools.

If the hub refuses or cannot be reached, the reason is left in the file `refused`, and the tests
that need the model skip with it. Any other failure is an error.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import gguf
import ml_dtypes  # noqa: F401  (It teaches numpy bfloat16.)
import numpy
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError
from safetensors.numpy import load_file

MODEL = "ibm-granite/granite-4.0-350m"
REVISION = "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2"

LAYER_NAMES = {
    "input_layernorm": "attn_norm",
    "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "shared_mlp.output_linear": "ffn_down",
}

# BEFORE_TOOLS and AFTER_TOOLS stand for the model's own words about its tools. Ollama takes the
# first text under `if .ToolCalls` as the mark of a call in a reply.
TEMPLATE = """\
<|start_of_role|>system<|end_of_role|>{{ .System }}
{{- if .Tools }}{{ if .System }}

{{ end }}BEFORE_TOOLS{{ range .Tools }}
{{ json . }}{{ end }}AFTER_TOOLS{{ end }}<|end_of_text|>
{{ $in_results := false }}
{{- range .Messages }}
{{- if and $in_results (ne .Role "tool") }}<|end_of_text|>
{{ end }}
{{- if eq .Role "tool" }}{{ if not $in_results }}<|start_of_role|>user<|end_of_role|>{{ end }}
<tool_response>
{{ .Content }}
</tool_response>
{{- else if ne .Role "system" }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}
{{- $calls := .ToolCalls }}{{ if and .Content $calls }}
{{ end }}
{{- if .ToolCalls }}{{ range $at, $_ := .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ json .Function.Arguments }}}
</tool_call>{{ if gt (len (slice $calls $at)) 1 }}
{{ end }}{{ end }}{{ end }}<|end_of_text|>
{{ end }}
{{- $in_results = eq .Role "tool" }}
{{- end }}
{{- if $in_results }}<|end_of_text|>
{{ end }}<|start_of_role|>assistant<|end_of_role|>"""


def write_gguf(source: Path, target: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(target, "granite")
    describe_model(writer, config)
    describe_tokenizer(writer, source, config)
    for name, weights in tensors(source, config):
        if weights.ndim == 1:
            writer.add_tensor(f"{name}.weight", weights)
        else:
            kind = gguf.GGMLQuantizationType.Q8_0
            writer.add_tensor(f"{name}.weight", gguf.quantize(weights, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def describe_model(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_name(MODEL)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["shared_intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_attention_scale(config["attention_multiplier"])
    writer.add_embedding_scale(config["embedding_multiplier"])
    writer.add_residual_scale(config["residual_multiplier"])
    writer.add_logit_scale(config["logits_scaling"])


def describe_tokenizer(writer: gguf.GGUFWriter, source: Path, config: dict) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    tokens = {
        id_: (text, gguf.TokenType.NORMAL) for text, id_ in tokenizer["model"]["vocab"].items()
    }
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], kind
    texts, kinds = zip(*(tokens[id_] for id_ in range(config["vocab_size"])), strict=True)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("dbrx")
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_pad_token_id(config["pad_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template((source / "chat_template.jinja").read_text())


def tensors(source: Path, config: dict) -> Iterator[tuple[str, numpy.ndarray]]:
    stored = load_file(source / "model.safetensors")

    def take(name: str) -> numpy.ndarray:
        return stored.pop(f"model.{name}.weight").astype(numpy.float32)

    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    yield "token_embd", take("embed_tokens")
    yield "output_norm", take("norm")
    for layer in range(config["num_hidden_layers"]):
        for theirs, ours in LAYER_NAMES.items():
            weights = take(f"layers.{layer}.{theirs}")
            if ours in heads:  # GGUF rotates neighbouring rows of a head, and not its two halves.
                halves = weights.reshape(heads[ours], 2, -1, weights.shape[1])
                weights = halves.swapaxes(1, 2).reshape(weights.shape)
            yield f"blk.{layer}.{ours}", weights
        gate, up = numpy.split(take(f"layers.{layer}.shared_mlp.input_linear"), 2)
        yield f"blk.{layer}.ffn_gate", gate
        yield f"blk.{layer}.ffn_up", up


def modelfile(source: Path) -> str:
    jinja, template = (source / "chat_template.jinja").read_text(), TEMPLATE
    for place, part in (("BEFORE_TOOLS", "prefix"), ("AFTER_TOOLS", "suffix")):
        [words] = re.findall(rf"set tools_system_message_{part} = '(.*)' +%}}", jinja)
        template = template.replace(place, words.encode().decode("unicode_escape"))
    return f'FROM ./model.gguf\nTEMPLATE """{template}"""\n'


def make(folder: Path) -> None:
    with TemporaryDirectory() as download:
        wanted = ["config.json", "tokenizer.json", "chat_template.jinja", "model.safetensors"]
        snapshot_download(MODEL, revision=REVISION, local_dir=download, allow_patterns=wanted)
        write_gguf(Path(download), folder / "model.gguf")
        (folder / "Modelfile").write_text(modelfile(Path(download)))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    try:
        make(folder)
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        reason = f"the download of {MODEL} was refused: {' '.join(str(error).split())}"
        (folder / "refused").write_text(reason)
        print(f"interop: {reason}", file=sys.stderr)
