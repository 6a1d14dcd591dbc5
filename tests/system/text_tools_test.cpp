#include "support/testing.hpp"

#include "system/digest.hpp"
#include "system/pattern.hpp"
#include "system/secrets.hpp"
#include "system/shared_library.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

Redactor site_redactor() {
    return Redactor({{"DB_PASS", "hunter22"},
                     {"SLURM_JWT", "eyJhbGciOi.abc"},
                     {"DEPLOY_KEY", "first-line\nsecond-line\n"},
                     {"https_proxy", "http://me:p%40ssword@proxy:3128"},
                     {"ftp_proxy", "me:abc@proxy"},
                     {"USE_TOKEN", "1"},
                     {"PWD", "/home/somebody"}});
}

std::string streamed(std::string_view text, std::size_t chunk_size) {
    std::string result;
    RedactingStream stream(site_redactor(), [&](std::string_view part) { result += part; });
    for (std::size_t at = 0; at < text.size(); at += chunk_size) stream.write(text.substr(at, chunk_size));
    stream.flush();
    return result;
}

}  // namespace

TEST_CASE("digests match the published test vectors") {
    const TemporaryDirectory folder;
    write_file(folder / "abc", "abc");
    CHECK(sha256_of_text("abc") == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    CHECK(digest_of_file(folder / "abc") == sha256_of_text("abc"));
    CHECK(digest_of_file(folder / "abc", "md5") == "900150983cd24fb0d6963f7d28e17f72");
    CHECK(digest_of_file(folder / "abc", "sha1") == "a9993e364706816aba3e25717850c26c9cd0d89d");
    CHECK(starts_with(digest_of_file(folder / "abc", "sha512"), "ddaf35a193617abacc417349ae204131"));
    CHECK_THAT(error_of([&] { digest_of_file(folder / "abc", "sha3"); }).message, has("sha3"));
}

TEST_CASE("a library is loaded by the first name that works") {
    const SharedLibrary library({"libmissing.so.9", "libm.so.6"}, "rounding");
    CHECK(library.get<double(double)>("floor")(2.5) == 2);
    CHECK(library.find<void()>("no_such_symbol") == nullptr);
    CHECK_THAT(error_of([&] { library.get<void()>("no_such_symbol"); }).message, has("libm.so.6 lacks no_such_symbol"));
    CHECK_THAT(error_of([] { SharedLibrary({"libmissing.so.9"}, "rounding"); }).message, has("needed for rounding"));
}

TEST_CASE("patterns search lines of any bytes") {
    const auto match = Pattern(R"(^(\w+) = (x)?(.*)$)").search("\xff\xfe\nCC = g\xe9\nrest");
    REQUIRE(match);
    CHECK(match->groups == Strings{"CC = g\xe9", "CC", "", "g\xe9"});
    CHECK(match->begin == 3);
    CHECK(Pattern("a.").search_all("ab ac").size() == 2);
    CHECK(Pattern("^" + Pattern::escape("c++ (1.0)") + "$").found_in("c++ (1.0)"));
    CHECK(error_of([] { Pattern("(open"); }).status == ExitStatus::bad_input);
    CHECK_THAT(error_of([] { Pattern("^(a+)+$").search(std::string(60, 'a') + "!"); }).message, has("limit"));
}

TEST_CASE("replacements are written as in Python") {
    CHECK(Pattern(R"(^(CC)\s*=.*$)").replace_all("CC = cc\nX = 1\nCC=x", R"(\1 = $gcc)") ==
          "CC = $gcc\nX = 1\nCC = $gcc");
    CHECK(Pattern("(?P<n>a)(b)").replace_all("ab", R"(\g<2>0\g<n>\t\\\&)") == "b0a\t\\\\&");
    CHECK(Pattern("x*").replace_all("abxd", "-") == "-a-b--d-");
    CHECK_THAT(error_of([] { Pattern("a").replace_all("", R"(\2)"); }).message, has("group '2'"));
}

TEST_CASE("secret names are told from harmless ones") {
    for (const char* name : {"DB_PASS", "MYSQL_PWD", "SLURM_JWT", "GITHUB_TOKEN", "PGPASSWORD", "my_api_key"}) {
        CHECK(is_secret_name(name));
    }
    for (const char* name :
         {"PWD", "OLDPWD", "PATH", "SSH_AUTH_SOCK", "EBROOTSECRETSTORAGE", "TOKENIZERS_PARALLELISM", "USE_AUTH"}) {
        CHECK_FALSE(is_secret_name(name));
    }
}

TEST_CASE("secrets are blanked and the rest is kept") {
    const Redactor redactor = site_redactor();
    CHECK(redactor.redact("hunter22 eyJhbGciOi.abc p@ssword second-line me:abc@proxy") == "*** *** *** *** ***");
    CHECK(redactor.redact("get ftp://bob:a@b@host/x@y") == "get ftp://bob:***@host/x@y");
    CHECK(redactor.redact("https://ghp_0123456789abcdefghij@host/") == "https://***@host/");
    CHECK(redactor.redact("-H 'Authorization: Basic YTpi' url") == "-H 'Authorization: ***' url");
    CHECK(redactor.redact("sent Bearer abc.def.ghi twice") == "sent Bearer *** twice");
    CHECK(redactor.redact("http://host/f?a=1&private_token=xyz&b=2") == "http://host/f?a=1&private_token=***&b=2");
    CHECK(redactor.redact("--with-password='a b' --token abc db_pass=x;") ==
          "--with-password='***' --token *** db_pass=***;");
    const std::string harmless =
        "-DUSE_LIBSECRET=OFF --token --help PASSWORD=$X token==1 /home/somebody ssh://git@host:22/a http://host:80/a@b "
        "Authorization::check()";
    CHECK(redactor.redact(harmless) == harmless);
    CHECK(redactor.redact(Value(Dict{{"hunter22", List{"a hunter22", 3}}})) == Value(Dict{{"***", List{"a ***", 3}}}));
}

TEST_CASE("a stream is redacted wherever it is cut") {
    const std::string piece = "x hunter22 http://a:secret@host 'Authorization: Bearer abcdefgh' ";
    const std::string lines = piece + "\n" + piece;
    for (std::size_t size = 1; size < lines.size(); ++size)
        CHECK(streamed(lines, size) == site_redactor().redact(lines));

    std::string endless;
    while (endless.size() < 1'500'000) endless += piece;
    const std::string expected = site_redactor().redact(endless);
    for (const std::size_t size : {997, 4096, 65537}) CHECK((streamed(endless, size) == expected));
}

TEST_CASE("a stream holds little back") {
    std::size_t passed = 0;
    RedactingStream stream(site_redactor(), [&](std::string_view part) { passed += part.size(); });
    const std::string chunk(50'000, 'x');
    for (int count = 0; count < 100; ++count) stream.write(chunk);
    CHECK(passed > 4'500'000);
}
