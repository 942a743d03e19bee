// Package tinymodel writes a language model that llama.cpp loads in a moment, for tests.
//
// The model knows nothing: it ranks tokens in a fixed order. Left alone it
// writes `"a"a"a` without end. Held to a JSON Schema, it closes each string
// after one letter and each list at once, and so gives a short valid answer.
package tinymodel

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

const (
	width     = 32
	alignment = 32
	endOfTurn = "<|im_end|>"
	chatML    = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}" +
		"{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)

// GGUF's codes for the types of values.
const (
	typeUint32  uint32 = 4
	typeInt32   uint32 = 5
	typeFloat32 uint32 = 6
	typeBool    uint32 = 7
	typeString  uint32 = 8
	typeArray   uint32 = 9
)

// GGUF's codes for the kinds of tokens.
const (
	normalToken  int32 = 1
	unknownToken int32 = 2
	controlToken int32 = 3
	byteToken    int32 = 6
)

// GGUF returns the model's file.
func GGUF() []byte {
	tokens, kinds := vocabulary()
	var f file
	f.set("general.architecture", typeString, "llama")
	f.set("llama.context_length", typeUint32, uint32(1<<16))
	f.set("llama.embedding_length", typeUint32, uint32(width))
	f.set("llama.feed_forward_length", typeUint32, uint32(width))
	f.set("llama.block_count", typeUint32, uint32(1))
	f.set("llama.attention.head_count", typeUint32, uint32(1))
	f.set("llama.attention.layer_norm_rms_epsilon", typeFloat32, float32(1e-5))
	f.set("tokenizer.chat_template", typeString, chatML)
	f.set("tokenizer.ggml.model", typeString, "llama")
	f.set("tokenizer.ggml.tokens", typeArray, typeString, uint64(len(tokens)), tokens)
	f.set("tokenizer.ggml.token_type", typeArray, typeInt32, uint64(len(kinds)), kinds)
	f.set("tokenizer.ggml.scores", typeArray, typeFloat32, uint64(len(tokens)), make([]float32, len(tokens)))
	// With the prefix, llama.cpp refuses every request that has a schema.
	f.set("tokenizer.ggml.add_space_prefix", typeBool, false)

	// A token's first number is constant, and its second says that no quote
	// should follow. The one layer is all zeros, and so passes both on unchanged.
	embedding, output := make([]float32, width*len(tokens)), make([]float32, width*len(tokens))
	for i, token := range tokens {
		embedding[i*width], output[i*width] = 1, preference(token)
		if token == byteName('"') || token == byteName('[') {
			embedding[i*width+1], output[i*width+1] = 1, -preference(token)
		}
	}
	f.tensor("token_embd", embedding, width, uint64(len(tokens)))
	f.tensor("output", output, width, uint64(len(tokens)))
	ones := make([]float32, width)
	for i := range ones {
		ones[i] = 1
	}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		f.tensor(name, ones, width)
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		f.tensor("blk.0."+name, make([]float32, width*width), width, width)
	}
	return f.bytes()
}

// vocabulary has the special tokens at the ids that llama.cpp assumes, a token
// for each byte, and pairs of letters, which halve the length of a prompt.
func vocabulary() (tokens []string, kinds []int32) {
	add := func(kind int32, names ...string) {
		for _, name := range names {
			tokens, kinds = append(tokens, name), append(kinds, kind)
		}
	}
	add(unknownToken, "<unk>")
	add(controlToken, "<s>", endOfTurn, "<|im_start|>")
	for b := range 256 {
		add(byteToken, byteName(byte(b)))
	}
	const letters = "▁abcdefghijklmnopqrstuvwxyz" // The first stands for a space.
	add(normalToken, "▁")
	for _, first := range letters {
		for _, second := range letters {
			add(normalToken, string(first)+string(second))
		}
	}
	return tokens, kinds
}

func byteName(b byte) string { return fmt.Sprintf("<0x%02X>", b) }

func preference(token string) float32 {
	const favourites = `"a]}{[,:`
	for rank, b := range []byte(favourites) {
		if token == byteName(b) {
			return float32(len(favourites) + 1 - rank)
		}
	}
	if token == endOfTurn {
		return 1
	}
	return 0
}

// file holds the three sections of a GGUF file, version 3.
type file struct {
	settings, index, data bytes.Buffer
	nSettings, nTensors   uint64
}

func (f *file) set(key string, value ...any) {
	f.nSettings++
	put(&f.settings, key)
	put(&f.settings, value...)
}

// tensor adds weights whose size is a multiple of the alignment.
func (f *file) tensor(name string, weights []float32, shape ...uint64) {
	const float32Weights = uint32(0)
	f.nTensors++
	put(&f.index, name+".weight", uint32(len(shape)), shape, float32Weights, uint64(f.data.Len()))
	put(&f.data, weights)
}

func (f *file) bytes() []byte {
	var b bytes.Buffer
	put(&b, []byte("GGUF"), uint32(3), f.nTensors, f.nSettings, f.settings.Bytes(), f.index.Bytes())
	put(&b, make([]byte, (alignment-b.Len()%alignment)%alignment), f.data.Bytes())
	return b.Bytes()
}

func put(b *bytes.Buffer, values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case string:
			put(b, uint64(len(v)), []byte(v))
		case []string:
			for _, text := range v {
				put(b, text)
			}
		default:
			if err := binary.Write(b, binary.LittleEndian, v); err != nil {
				panic(err) // Only values of a fixed size get here.
			}
		}
	}
}
