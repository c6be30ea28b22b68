"""Tiny vision-language and matching models: random weights, real architectures, real processor classes."""

from functools import partial

import numpy as np
import transformers as tf
from PIL import Image

import tiny
from grounded_bench.data.pictures.picture import Picture
from grounded_bench_llava.processors import without_video

VISION = {"hidden_size": 16, "intermediate_size": 24, "num_hidden_layers": 2, "num_attention_heads": 2}
VISION |= {"image_size": 16, "patch_size": 4}
SQUARE = {"size": {"height": 16, "width": 16}}
CROP = {"size": {"shortest_edge": 16}, "crop_size": {"height": 16, "width": 16}}
GRIDS = {"image_grid_pinpoints": [[16, 32], [32, 16], [32, 32]]}
CLIP_TOKENS = {"patch_size": 4, "num_additional_image_tokens": 1, "vision_feature_select_strategy": "default"}
QWEN_TOKENS = ["<|image_pad|>", "<|video_pad|>", "<|vision_start|>", "<|vision_end|>"]
IDEFICS_TOKENS = ["<image>", "<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]


def template(picture, start=""):
    return (
        start + "{% for m in messages %}{{ m.role | upper }}: {% for part in m.content %}"
        "{{ " + repr(picture) + " if part.type == 'image' else part.text }}{% endfor %} {% endfor %}"
        "{% if add_generation_prompt %}ASSISTANT:{% endif %}"
    )


def words(tokens, frame="<s> $A", **named):
    tokenizer = tiny.tokenizer(frame, bos_token="<s>", **({"extra_special_tokens": named} if named else {}))
    tokenizer.add_tokens(tokens, special_tokens=True)
    return tokenizer


def text(model_type, tokenizer, **changes):
    sizes = tiny.SIZES | {"max_position_embeddings": 512, "num_key_value_heads": 2, "head_dim": 8}
    return {"model_type": model_type, "vocab_size": len(tokenizer) + 8, **sizes, **changes}


def llava(kind="llava", inner="llama", **changes):
    tokenizer, anyres = words(["<image>"]), GRIDS if kind == "llava_next" else {}
    images = (tf.LlavaNextImageProcessorPil if anyres else tf.CLIPImageProcessorPil)(**CROP, **anyres)
    build = tf.LlavaNextProcessor if anyres else tf.LlavaProcessor
    processor = build(images, tokenizer, chat_template=template("<image>\n"), **CLIP_TOKENS)
    return processor, tf.AutoConfig.for_model(
        kind,
        text_config=text(inner, tokenizer, **changes),
        vision_config={"model_type": "clip_vision_model", **VISION},
        image_token_index=processor.image_token_id,
        **anyres,
    )


def onevision():
    tokenizer = words(["<image>", "<video>"], "$A")
    processor = without_video(tf.LlavaOnevisionProcessor)(
        tf.LlavaOnevisionImageProcessorPil(**SQUARE, **GRIDS),
        tokenizer,
        num_image_tokens=16,
        vision_feature_select_strategy="full",
        chat_template=template("<image>\n"),
    )
    return processor, tf.LlavaOnevisionConfig(
        text_config=text("qwen2", tokenizer),
        vision_config={"model_type": "siglip_vision_model", **VISION},
        image_token_index=processor.image_token_id,
        video_token_index=processor.video_token_id,
        **GRIDS,
    )


def idefics(kind):
    tokenizer, smol = words(IDEFICS_TOKENS, "$A"), kind == "smolvlm"
    images = tf.SmolVLMImageProcessorPil if smol else tf.Idefics3ImageProcessorPil
    processor = (
        partial(without_video(tf.SmolVLMProcessor), video_processor=None) if smol else tf.Idefics3Processor
    )(
        images(size={"longest_edge": 32}, max_image_size={"longest_edge": 16}),
        tokenizer,
        image_seq_len=4,
        chat_template=template("<image>", start="<|im_start|>"),
    )
    return processor, tf.AutoConfig.for_model(
        kind,
        text_config=text("llama", tokenizer),
        vision_config=VISION,
        image_token_id=processor.image_token_id,
        pad_token_id=0,
    )


def qwen(kind, processor_class, inner=None, **vision):
    tokenizer = words(QWEN_TOKENS, "$A")
    processor = without_video(processor_class)(
        tf.Qwen2VLImageProcessorPil(patch_size=4, size={"shortest_edge": 256, "longest_edge": 1536}),
        tokenizer,
        chat_template=template("<|vision_start|><|image_pad|><|vision_end|>"),
    )
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1]}
    names = ["image_token_id", "video_token_id", "vision_start_token_id", "vision_end_token_id"]
    return processor, tf.AutoConfig.for_model(
        kind,
        text_config=text(f"{kind}_text", tokenizer, **inner or {"rope_parameters": rope}),
        vision_config={"depth": 2, "num_heads": 2, "patch_size": 4, **vision},
        **dict(zip(names, tokenizer.convert_tokens_to_ids(QWEN_TOKENS), strict=True)),
    )


def gemma3(window):
    tokenizer = words([], boi_token="<start_of_image>", eoi_token="<end_of_image>", image_token="<soft>")
    processor = tf.Gemma3Processor(
        tf.Gemma3ImageProcessorPil(**SQUARE),
        tokenizer,
        template("<start_of_image>", "<s>"),
        image_seq_length=4,
    )
    layers = {"layer_types": ["sliding_attention", "full_attention"], "query_pre_attn_scalar": 8}
    return processor, tf.Gemma3Config(
        text_config=text("gemma3_text", tokenizer, sliding_window=window, **layers),
        vision_config=VISION,
        mm_tokens_per_image=4,
        image_token_index=tokenizer.image_token_id,
    )


def gemma4(both_ways):
    names = {f"{name}_token": f"<{name}>" for name in ("boi", "eoi", "image", "audio", "boa", "eoa")}
    tokenizer = words([], **names)
    processor = without_video(tf.Gemma4Processor)(
        tf.Gemma4AudioFeatureExtractor(),
        tf.Gemma4ImageProcessorPil(patch_size=2, pooling_kernel_size=2, max_soft_tokens=70),
        tokenizer,
        None,
        template("<image>", "<s>"),
    )
    tower = {"num_key_value_heads": 2, "head_dim": 8, "patch_size": 2, "pooling_kernel_size": 2}
    return processor, tf.Gemma4Config(
        text_config=text("gemma4_text", tokenizer, **tiny.GEMMA4, use_bidirectional_attention=both_ways),
        vision_config={**VISION, **tower, "position_embedding_size": 32},
        image_token_id=tokenizer.image_token_id,
    )


def internvl():
    names = {f"{name}_token": f"<{name}>" for name in ("start_image", "end_image", "context_image", "video")}
    tokenizer = words([], "$A", **names)
    processor = without_video(tf.InternVLProcessor)(
        tf.GotOcr2ImageProcessorPil(**SQUARE, max_patches=2),
        tokenizer,
        image_seq_length=4,
        chat_template=template("<context_image>\n"),
    )
    return processor, tf.InternVLConfig(
        text_config=text("qwen3", tokenizer), vision_config=VISION, image_token_id=processor.image_token_id
    )


def paligemma():
    images = tf.SiglipImageProcessorPil(**SQUARE)
    images.image_seq_length = 16
    processor = tf.PaliGemmaProcessor(images, words(["<image>"], "$A"))
    return processor, tf.PaliGemmaConfig(
        text_config=text("gemma", processor.tokenizer),
        vision_config={"model_type": "siglip_vision_model", **VISION},
        image_token_index=processor.image_token_id,
        projection_dim=32,
        hidden_size=32,
    )


QWEN_TOWER = {"hidden_size": 16, "intermediate_size": 24, "out_hidden_size": 32}
MODELS = {
    "llava": llava,
    "llava_next_vicuna": lambda: llava("llava_next"),
    "llava_next_mistral": lambda: llava("llava_next", "mistral", sliding_window=None),
    "llava_next_past_window": lambda: llava("llava_next", "mistral", sliding_window=12),
    "llava_onevision": onevision,
    "idefics3": lambda: idefics("idefics3"),
    "smolvlm": lambda: idefics("smolvlm"),
    "qwen2_vl": lambda: qwen("qwen2_vl", tf.Qwen2VLProcessor, embed_dim=16, hidden_size=32),
    "qwen2_5_vl": lambda: qwen("qwen2_5_vl", tf.Qwen2_5_VLProcessor, **QWEN_TOWER, window_size=16),
    "qwen3_vl": lambda: qwen(
        "qwen3_vl",
        tf.Qwen3VLProcessor,
        **QWEN_TOWER,
        deepstack_visual_indexes=[0],
        num_position_embeddings=16,
    ),
    "qwen3_5": lambda: qwen(
        "qwen3_5", tf.Qwen3VLProcessor, tiny.QWEN3_5, **QWEN_TOWER, num_position_embeddings=16
    ),
    "qwen3_5_moe": lambda: qwen(
        "qwen3_5_moe", tf.Qwen3VLProcessor, tiny.QWEN3_5_MOE, **QWEN_TOWER, num_position_embeddings=16
    ),
    "internvl": internvl,
    "gemma4": lambda: gemma4(None),
    "gemma4_both_ways": lambda: gemma4("vision"),
    "gemma3": lambda: gemma3(256),
    "gemma3_past_window": lambda: gemma3(8),
    "paligemma": paligemma,
}


def save(folder, name):
    """Returns the processor and the model, which are also saved in `folder`."""
    processor, config = MODELS[name]()
    model = tiny.randomise(tf.AutoModelForImageTextToText.from_config(config)).eval()
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return processor, model


def save_encoder(folder, kind):
    tokenizer = tiny.tokenizer("<s> $A </s>", eos_token="</s>", model_input_names=["input_ids"])
    words_in = {**tiny.SIZES, "vocab_size": len(tokenizer), "eos_token_id": 3, "hidden_size": 16}
    words_in["max_position_embeddings"] = 256
    if kind == "flava":
        processor = tf.FlavaProcessor(tf.FlavaImageProcessorPil(**SQUARE, do_center_crop=False), tokenizer)
        parts = {"text_config": words_in, "image_config": VISION, "multimodal_config": VISION}
        model = tf.FlavaForPreTraining(
            tf.FlavaConfig(**parts, hidden_size=16, projection_dim=8, init_codebook=False)
        )
    elif kind == "clip":
        processor = tf.CLIPProcessor(tf.CLIPImageProcessorPil(**CROP), tokenizer)
        model = tf.CLIPModel(tf.CLIPConfig(text_config=words_in, vision_config=VISION, projection_dim=8))
    else:
        processor = tf.SiglipProcessor(tf.SiglipImageProcessorPil(**SQUARE), tokenizer)
        model = tf.SiglipModel(tf.SiglipConfig(text_config=words_in, vision_config=VISION))
    tiny.randomise(model).eval().save_pretrained(folder)
    processor.save_pretrained(folder)
    return processor, model


def noise(path, seed, size=(24, 24)):
    """Writes a picture of random blocks, and returns it as the product would hold it."""
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), dtype=np.uint8)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(blocks).resize(size, Image.Resampling.NEAREST).save(path)
    return Picture.of(str(path), path.stat().st_size, path.read_bytes)
