// A fixture that runs shell commands in a folder of its own, with `assay` on the path.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace assay {

class ShellTest : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out, error;
  };

  void SetUp() override {
    std::string name = std::filesystem::temp_directory_path() / "assay-test-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    folder_ = name;
    std::filesystem::create_directory_symlink(std::filesystem::absolute("corpus"), folder_ / "corpus");
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) const { std::ofstream(folder_ / name) << text; }

  std::string read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(folder_ / name).rdbuf()).str();
  }

  Result shell(const std::string& command) const {
    setenv("ASSAY_TEST_FOLDER", folder_.c_str(), 1);
    setenv("ASSAY_TEST_BIN", std::filesystem::path(ASSAY_PROGRAM).parent_path().c_str(), 1);
    write("command", command);
    const int status = std::system(
        R"(cd "$ASSAY_TEST_FOLDER" && PATH=$ASSAY_TEST_BIN:$PATH XDG_CACHE_HOME=$PWD/cache bash command >out 2>error)");
    return {WEXITSTATUS(status), read("out"), read("error")};
  }

  // The command must end in status 2, with this in its message.
  void expect_refusal(const std::string& command, const std::string& message) const {
    const Result result = shell(command);
    EXPECT_EQ(result.status, 2) << command;
    EXPECT_NE(result.error.find(message), std::string::npos) << command << "\n" << result.error;
  }

  // The text of the page's body, once a real browser has run its scripts.
  std::string browse(const std::string& page) const {
    const Result result =
        shell(R"(HOME=$PWD chromium --headless --disable-gpu --no-first-run --disable-sync --disable-quic \
        --disable-background-networking --disable-component-update --user-data-dir=profile \
        $( ((EUID)) || echo --no-sandbox) --dump-dom )" +
              page);
    EXPECT_EQ(result.status, 0) << result.error;
    const size_t start = result.out.find("<body>") + std::strlen("<body>");
    return result.out.substr(start, result.out.find_first_of("<\n", start) - start);
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace assay
