// A guest's process: finding its emulator, starting it, waking it, and ending it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <utility>

#include "backend/target/target.h"

namespace assay {

class Descriptor {
 public:
  // Raises InputError, with errno's text, if `number` is what a failed call of `source` returned.
  Descriptor(int number, std::string_view source);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

// The path of the target's emulator; empty if the host is the target. Raises InputError, naming the package.
std::string find_emulator(const Target& target);

// What every process of one guest starts from: its program, its emulator, and the memory it shares with the host.
class GuestImage {
 public:
  explicit GuestImage(const Target& target);  // Raises InputError, naming the package, if the emulator is missing.
  ~GuestImage();

  uint8_t* requests() const { return shared_; }
  uint8_t* reports() const;

 private:
  friend class GuestProcess;

  std::string_view name_;
  std::string emulator_;  // Its path; empty if the host is the target.
  Descriptor program_, memory_;
  uint8_t* shared_ = nullptr;
};

// It inherits no descriptor, is confined by a Sandbox, and dies with the thread that started it.
class GuestProcess {
 public:
  explicit GuestProcess(const GuestImage& image);  // Waits for its greeting. Raises InputError if there is none.
  ~GuestProcess() { end(); }

  enum class Event : uint8_t { Done, Timeout, Broken };
  void wake() const;
  Event wait(std::chrono::milliseconds timeout);
  std::chrono::nanoseconds cpu_time() const;
  // Kills it unless it is dead, and says how it ended: "exited with status 3".
  std::string end();

 private:
  GuestProcess(const GuestImage& image, std::array<int, 2> sockets);

  Descriptor socket_;
  pid_t id_ = 0;
  bool closed_ = false;  // Its end of the socket is.
  std::string output_;   // What it or its emulator printed.
};

}  // namespace assay
