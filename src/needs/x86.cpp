#include "needs/x86.hpp"

#include <array>

// Finds each instruction's length and extension, by the opcode maps of Intel's and AMD's manuals. SSE3, which all but
// the very first x86-64 processors have, counts as the base. So does tzcnt, which compilers emit as "rep bsf".

namespace blocksmith::needs {
namespace {

// clang-format off
enum Extension : std::uint32_t {
    ssse3, sse4_1, sse4_2, sse4a, popcnt, abm, movbe, aes, pclmulqdq, sha_ni, adx, gfni, avx, avx2, fma3, f16c, bmi1,
    bmi2, fma4, xop, vaes, vpclmulqdq, avx_vnni, amx_tile, avx512f, avx512_vnni, avx512vbmi, avx512_vbmi2,
    avx512_vpopcntdq, avx512ifma, avx512_bf16, avx512_fp16, no_extension
};
constexpr std::array<const char*, no_extension> extension_names{
    "ssse3", "sse4_1", "sse4_2", "sse4a", "popcnt", "abm", "movbe", "aes", "pclmulqdq", "sha_ni", "adx", "gfni", "avx",
    "avx2", "fma", "f16c", "bmi1", "bmi2", "fma4", "xop", "vaes", "vpclmulqdq", "avx_vnni", "amx_tile", "avx512f",
    "avx512_vnni", "avx512vbmi", "avx512_vbmi2", "avx512_vpopcntdq", "avx512ifma", "avx512_bf16", "avx512_fp16"};

// What follows each opcode:
//   .  nothing      b  1 byte      w  2 bytes      e  3 bytes      j  4 bytes      o  an address
//   z  2 or 4 bytes, and v also 8, by the operand size             m  ModRM; B and Z with b and z; g for `test` alone
//   p  it is a prefix      r  it is REX      *  another map      x  no program has it
constexpr const char* one_byte_map =
    "mmmmbzxxmmmmbzx*" "mmmmbzxxmmmmbzxx" "mmmmbzpxmmmmbzpx" "mmmmbzpxmmmmbzpx"
    "rrrrrrrrrrrrrrrr" "................" "xx*mppppzZbBxxxx" "bbbbbbbbbbbbbbbb"
    "BZxBmmmmmmmmmmm*" "..........x....." "oooo....bz......" "bbbbbbbbvvvvvvvv"
    "BBw.**BZe.xx.bxx" "mmmmxxx.mmmmmmmm" "bbbbxxxxjjxbxxxx" "pxpp..gg..xx..mm";
constexpr const char* two_byte_map =
    "mmmmx.xxxxx.xm.B" "mmmmmmmmmmmmmmmm" "xxxxxxxxmmmmmmmm" "x.x.xxxx*x*xxxxx"
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm.mmxxmmmm"
    "jjjjjjjjjjjjjjjj" "mmmmmmmmmmmmmmmm" "...mBmmm..xmBmmm" "mmmmmmmmmmBmmmmm"
    "mmBmBBBm........" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm";
// clang-format on

/// The prefix that selects among the instructions of one opcode, numbered as VEX does.
enum Selector : unsigned { no_prefix, prefix_66, prefix_f3, prefix_f2 };

struct Opcode {
    unsigned map = 0;  ///< 1 after 0F, 2 after 0F 38, 3 after 0F 3A
    unsigned code = 0;
    unsigned selector = no_prefix;
    bool is_256_bit = false;
    bool is_wide = false;

    bool in(unsigned first, unsigned last) const { return code >= first && code <= last; }
    template <class... Codes>
    bool is(Codes... codes) const {
        return ((code == static_cast<unsigned>(codes)) || ...);
    }
};

Extension legacy_extension(const Opcode& op) {
    if (op.map == 1) {
        if (op.is(0xb8)) return popcnt;
        if (op.is(0xbd) && op.selector == prefix_f3) return abm;
        const bool is_amds = op.is(0x2b) ? op.selector >= prefix_f3 : op.is(0x78, 0x79);
        return is_amds ? sse4a : no_extension;
    }
    if (op.map == 2) {
        if (op.in(0x00, 0x0b) || op.in(0x1c, 0x1e)) return ssse3;
        if (op.is(0x37)) return sse4_2;
        if (op.in(0x10, 0x41)) return sse4_1;
        if (op.is(0xf0, 0xf1)) return op.selector == prefix_f2 ? sse4_2 : movbe;
        if (op.in(0xc8, 0xcd)) return sha_ni;
        if (op.in(0xdb, 0xdf)) return aes;
        if (op.is(0xf6) && op.selector != no_prefix) return adx;
        return op.is(0xcf) ? gfni : no_extension;
    }
    if (op.is(0x0f)) return ssse3;
    if (op.in(0x08, 0x42)) return sse4_1;
    if (op.in(0x60, 0x63)) return sse4_2;
    if (op.is(0x44)) return pclmulqdq;
    if (op.is(0xcc)) return sha_ni;
    if (op.is(0xdf)) return aes;
    return op.is(0xce, 0xcf) ? gfni : no_extension;
}

Extension vex_0f38_extension(const Opcode& op, bool has_register_operand) {
    if (op.is(0xf2, 0xf3) || (op.is(0xf7) && op.selector == no_prefix)) return bmi1;
    if (op.in(0xf5, 0xf7)) return bmi2;
    if (op.in(0x96, 0x9f) || op.in(0xa6, 0xaf) || op.in(0xb6, 0xbf)) return fma3;
    if (op.is(0x13)) return f16c;
    if (op.in(0x50, 0x53)) return avx_vnni;
    if (op.is(0x49, 0x4b, 0x5c, 0x5e)) return amx_tile;
    if (op.is(0xcf)) return gfni;
    if (op.in(0xdb, 0xdf)) return op.is_256_bit ? vaes : aes;
    if (op.is(0x16, 0x36, 0x45, 0x46, 0x47, 0x58, 0x59, 0x5a, 0x78, 0x79, 0x8c, 0x8e) || op.in(0x90, 0x93)) return avx2;
    if (op.is(0x18, 0x19)) return has_register_operand ? avx2 : avx;
    const bool is_integer = op.in(0x00, 0x0b) || op.in(0x1c, 0x2b) || op.in(0x30, 0x40);
    return is_integer && op.is_256_bit ? avx2 : avx;
}

Extension vex_extension(const Opcode& op, bool has_register_operand) {
    if (op.map == 2) return vex_0f38_extension(op, has_register_operand);
    if (op.map == 1) {
        if (op.in(0x41, 0x4b) || op.in(0x90, 0x99)) return avx512f;  // on mask registers
        const bool is_integer =
            op.in(0x60, 0x6d) || op.in(0x70, 0x76) || (op.in(0xd1, 0xfe) && !op.is(0xe6, 0xe7, 0xf0));
        return is_integer && op.is_256_bit ? avx2 : avx;
    }
    if (op.is(0xf0)) return bmi2;
    if (op.is(0x1d)) return f16c;
    if (op.in(0x30, 0x33)) return avx512f;
    if (op.is(0x44)) return op.is_256_bit ? vpclmulqdq : pclmulqdq;
    if (op.is(0xce, 0xcf)) return gfni;
    if (op.in(0x5c, 0x5f) || op.in(0x68, 0x7f)) return fma4;
    if (op.is(0x00, 0x01, 0x02, 0x38, 0x39, 0x46)) return avx2;
    return op.is_256_bit && op.is(0x0e, 0x0f, 0x42, 0x4c) ? avx2 : avx;
}

/// Beyond the foundation. Of its parts, BW, CD, DQ and VL come with it on all but the Xeon Phi.
Extension evex_extension(const Opcode& op) {
    if (op.map > 3) return avx512_fp16;
    if (op.map == 3 && op.in(0x70, 0x73)) return avx512_vbmi2;
    if (op.map != 2) return no_extension;
    if (op.selector != prefix_66) return op.is(0x52, 0x72) ? avx512_bf16 : no_extension;
    if (op.in(0x50, 0x53)) return avx512_vnni;
    if (op.is(0x83) || (op.is(0x75, 0x7d, 0x8d) && !op.is_wide)) return avx512vbmi;
    if (op.is(0x62, 0x63) || op.in(0x70, 0x73)) return avx512_vbmi2;
    if (op.is(0x55)) return avx512_vpopcntdq;
    return op.is(0xb4, 0xb5) ? avx512ifma : no_extension;
}

class Decoder {
public:
    explicit Decoder(std::string_view code)
        : bytes_(reinterpret_cast<const unsigned char*>(code.data())), size_(code.size()) {}

    std::optional<FunctionCode> run() {
        while (place_ < size_) {
            if (!instruction()) return std::nullopt;
        }
        return place_ == size_ ? std::optional(found_) : std::nullopt;
    }

private:
    unsigned peek() const { return place_ < size_ ? bytes_[place_] : 0; }
    unsigned next() { return place_++ < size_ ? bytes_[place_ - 1] : 0; }
    void note(Extension extension) {
        if (extension != no_extension) found_.extensions |= 1U << extension;
    }

    bool instruction() {
        selector_ = no_prefix;
        is_16_bit_ = is_64_bit_ = has_short_address_ = false;
        unsigned byte = next();
        for (; one_byte_map[byte] == 'p' || one_byte_map[byte] == 'r'; byte = next()) {
            is_64_bit_ = (byte & 0xf8) == 0x48;
            if (byte == 0x66) is_16_bit_ = true;
            if (byte == 0x66 && selector_ == no_prefix) selector_ = prefix_66;
            if (byte == 0x67) has_short_address_ = true;
            if (byte == 0xf3) selector_ = prefix_f3;
            if (byte == 0xf2) selector_ = prefix_f2;
        }
        switch (byte) {
            case 0x0f: return escaped();
            case 0xc4:
            case 0xc5: return vex(byte == 0xc5);
            case 0x62: return evex();
            case 0x8f: return (peek() & 0x1f) >= 8 ? amd_xop() : operands('m');
            case 0xf6: return operands((peek() & 0x30) == 0 ? 'B' : 'm');
            case 0xf7: return operands((peek() & 0x30) == 0 ? 'Z' : 'm');
            default: return operands(one_byte_map[byte]);
        }
    }

    bool escaped() {
        Opcode op{1, next(), selector_};
        if (op.is(0x38, 0x3a)) {
            op = {op.is(0x38) ? 2U : 3U, next(), selector_};
            note(legacy_extension(op));
            return operands(op.map == 2 ? 'm' : 'B');
        }
        if (op.in(0x80, 0x8f)) return operands('j');
        note(legacy_extension(op));
        if (op.is(0xa2)) found_.has_cpuid = true;
        if (op.in(0x10, 0x17) || op.in(0x28, 0x2f) || op.in(0x50, 0x7f) || op.in(0xd0, 0xfe))
            found_.has_plain_sse = true;
        const bool is_valid = operands(two_byte_map[op.code]);
        if (op.is(0x78)) place_ += 2;
        return is_valid;
    }

    bool vex(bool is_short) {
        const unsigned map = is_short ? 1 : next() & 0x1f, last = next();
        const Opcode op{map, next(), last & 3, (last & 4) != 0};
        if (selector_ != no_prefix || map < 1 || map > 3) return false;
        const Extension extension = vex_extension(op, peek() >= 0xc0);
        note(extension);
        if (extension != bmi1 && extension != bmi2) note_avx();
        return (map == 1 && op.is(0x77)) || vector_operands(op);
    }

    bool evex() {
        const unsigned map = next() & 0x0f, second = next();
        ++place_;
        const Opcode op{map, next(), second & 3, false, (second & 0x80) != 0};
        if (selector_ != no_prefix || (second & 4) == 0 || map == 0 || map == 4 || map > 6) return false;
        note_avx();
        note(avx512f);
        note(evex_extension(op));
        return vector_operands(op);
    }

    bool amd_xop() {
        const unsigned map = next() & 0x1f;
        place_ += 2;
        note(xop);
        return map <= 10 && operands(map == 8 ? 'B' : map == 9 ? 'm' : 'Z');
    }

    void note_avx() {
        note(avx);
        found_.has_avx = true;
    }

    bool vector_operands(const Opcode& op) {
        return operands(op.map == 3 || (op.map == 1 && two_byte_map[op.code] == 'B') ? 'B' : 'm');
    }

    void skip_modrm() {
        const unsigned modrm = next(), mode = modrm >> 6;
        if (mode == 3) return;
        const unsigned base = (modrm & 7) == 4 ? next() & 7 : modrm & 7;
        place_ += mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0;
    }

    bool operands(char kind) {
        if (kind == 'm' || kind == 'B' || kind == 'Z') skip_modrm();
        const std::size_t immediate = is_16_bit_ && !is_64_bit_ ? 2 : 4;
        switch (kind) {
            case 'b':
            case 'B': place_ += 1; break;
            case 'w': place_ += 2; break;
            case 'e': place_ += 3; break;
            case 'j': place_ += 4; break;
            case 'z':
            case 'Z': place_ += immediate; break;
            case 'v': place_ += is_64_bit_ ? 8 : immediate; break;
            case 'o': place_ += has_short_address_ ? 4 : 8; break;
            default: break;
        }
        return kind != 'x';
    }

    const unsigned char* bytes_;
    std::size_t size_;
    std::size_t place_ = 0;
    FunctionCode found_;
    // The prefixes of this instruction.
    unsigned selector_ = no_prefix;
    bool is_16_bit_ = false, is_64_bit_ = false, has_short_address_ = false;
};

}  // namespace

std::optional<FunctionCode> decode_x86(std::string_view code) {
    return Decoder(code).run();
}

Features feature_names(std::uint32_t extensions) {
    Features names;
    for (std::size_t bit = 0; bit < extension_names.size(); ++bit) {
        if ((extensions >> bit & 1) != 0) names.insert(extension_names[bit]);
    }
    return names;
}

}  // namespace blocksmith::needs
