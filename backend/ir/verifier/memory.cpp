// Verifies that one memory is current at each point, that values read only that one, and that each block can be run
// in some order: arguments before users, and the readers of a memory before the value that replaces it.
#include <fmt/core.h>

#include <utility>

#include "backend/ir/verifier/checks.h"

namespace assay {
namespace {

class MemoryChecker {
 public:
  explicit MemoryChecker(const Function& f)
      : f_(f),
        at_start_(f.block_table<const Value*>()),
        at_end_(f.block_table<const Value*>()),
        links_(f.value_table<Links>()) {}

  void check() {
    const std::span<Block* const> postorder = f_.postorder();
    // Cycles come first, since finding a memory's origin follows arguments.
    for (const Block* block : f_.blocks) check_order(block, State::AfterArguments);
    for (size_t i = postorder.size(); i-- != 0;) follow_chain(postorder[i]);
    for (const Block* block : postorder) {
      check_incoming(block);
      check_order(block, State::AfterReaders);
    }
  }

 private:
  enum class State : uint8_t { Unseen, Open, AfterArguments, AfterReaders };

  struct Links {
    const Value* next_writer = nullptr;   // In the block being checked, for a memory.
    const Value* first_reader = nullptr;  // For a writer: of the memory that it replaces, in its block.
    const Value* next_reader = nullptr;
    const Block* current_in = nullptr;  // The last block that this memory was found to be current in.
    State state = State::Unseen;
  };

  bool only_passes_memory(const Value* value) const {
    return value->op == Op::Copy || f_.info(value).structure == Structure::Part;
  }

  bool writes(const Value* value) const {
    return value->type->gives_memory() && value->memory_arg() != nullptr && !only_passes_memory(value) &&
           f_.info(value).structure != Structure::Make;
  }

  // The phi, InitMem or writer behind copies and tuples.
  const Value* origin(const Value* memory) const {
    while (only_passes_memory(memory) || f_.info(memory).structure == Structure::Make) memory = memory->args().back();
    return memory;
  }

  const Value* first_memory(const Block* block) const {
    const Value* first = nullptr;
    for (const Value* value : block->values) {
      if (value->op != Op::InitMem && (value->op != Op::Phi || !value->type->is_memory())) continue;
      if (first != nullptr)
        throw CompilerFault(fmt::format("the block's memory already starts at v{}", first->label), value);
      first = value;
    }
    for (size_t i = 0; first == nullptr && i < block->predecessors.size(); ++i)
      first = at_end_[block->predecessor(i)->id];
    return first;
  }

  void follow_chain(const Block* block) {
    for (const Value* value : block->values) {
      if (!writes(value)) continue;
      const Value* memory = origin(value->memory_arg());
      const Value*& next = links_[memory->id].next_writer;
      if (next != nullptr && next->block == block) {
        throw CompilerFault(
            fmt::format("memory v{} is already replaced by v{}", value->memory_arg()->label, next->label), value);
      }
      next = value;
    }
    const Value* last = at_start_[block->id] = first_memory(block);
    for (const Value* memory = last; memory != nullptr; memory = writer_in(block, memory)) {
      links_[memory->id].current_in = block;
      last = memory;
    }
    at_end_[block->id] = last;

    for (const Value* value : block->values) {
      if (value->memory_arg() == nullptr || only_passes_memory(value)) continue;
      const Value* memory = origin(value->memory_arg());
      const bool ends_block = value->op == Op::MakeResult;
      if (links_[memory->id].current_in != block || (ends_block && memory != last)) stale(value, last);
      const Value* writer = writer_in(block, memory);
      if (writer != nullptr && writer != value)
        links_[value->id].next_reader = std::exchange(links_[writer->id].first_reader, value);
    }
    const Value* terminator = block->terminator;
    if (terminator->memory_arg() != nullptr && origin(terminator->memory_arg()) != last) stale(terminator, last);
  }

  const Value* writer_in(const Block* block, const Value* memory) const {
    const Value* writer = links_[memory->id].next_writer;
    return writer != nullptr && writer->block == block ? writer : nullptr;
  }

  [[noreturn]] static void stale(const Value* value, const Value* current) {
    throw CompilerFault(fmt::format("memory v{} is no longer current here{}", value->memory_arg()->label,
                                    current != nullptr ? fmt::format(": v{} is", current->label) : ""),
                        value);
  }

  void check_incoming(const Block* block) const {
    const Value* first = at_start_[block->id];
    const bool is_phi = first != nullptr && first->op == Op::Phi && first->block == block;
    for (size_t i = 0; i < block->predecessors.size(); ++i) {
      const Block* from = block->predecessor(i);
      const Value* arriving = at_end_[from->id];
      if (arriving == nullptr || arriving == (is_phi ? origin(first->arg(i)) : first)) continue;
      if (is_phi) {
        throw CompilerFault(
            fmt::format("b{} ends with memory v{}, not v{}", from->label, arriving->label, first->arg(i)->label),
            first);
      }
      if (const Value* user = first_memory_user(block)) {
        throw CompilerFault(fmt::format("b{} needs a memory phi, since both v{} and v{} reach it", block->label,
                                        first->label, arriving->label),
                            user);
      }
    }
  }

  // Null only in an endless loop that never touches memory.
  const Value* first_memory_user(const Block* start) const {
    const std::span<bool> seen = f_.block_table<bool>();
    ArenaVector<const Block*> work({start}, &f_.scratch);
    for (size_t i = 0; i < work.size(); ++i) {
      const Block* block = work[i];
      for (const Value* value : block->values) {
        if (value->memory_arg() != nullptr || value->type->is_memory()) return value;
      }
      if (block->terminator->memory_arg() != nullptr) return block->terminator;
      for (const Edge& edge : block->successors) {
        if (!std::exchange(seen[edge.block->id], true)) work.push_back(edge.block);
      }
    }
    return nullptr;
  }

  // A depth-first search of what must run before each value, which ends with the value in state `done`.
  void check_order(const Block* block, State done) {
    const bool scheduled = f_.stage >= Stage::Scheduled;
    bool past_phis = false;
    for (const Value* root : block->values) {
      if (scheduled && root->op == Op::Phi && past_phis) throw CompilerFault("phis must come first", root);
      past_phis |= root->op != Op::Phi;
      if (needs_nothing_more(root, done)) links_[root->id].state = done;
      if (links_[root->id].state != done) open(root, done);
      while (!stack_.empty()) {
        const Value* user = stack_.back().value;
        const Value* needed = next_needed(stack_.back());
        if (needed == nullptr) {
          links_[user->id].state = done;
          stack_.pop_back();
        } else if (needed->block == block && links_[needed->id].state != done) {
          if (scheduled) throw CompilerFault(fmt::format("v{} must come before this", needed->label), user);
          if (links_[needed->id].state == State::Open) {
            throw CompilerFault(fmt::format("v{} must run both before and after this", needed->label), user);
          }
          open(needed, done);
        }
      }
    }
  }

  // As is usual, since most values are written after their arguments.
  bool needs_nothing_more(const Value* value, State done) const {
    const auto is_done = [&](const Value* arg) { return arg->block != value->block || links_[arg->id].state == done; };
    return links_[value->id].first_reader == nullptr && std::ranges::all_of(value->args(), is_done);
  }

  struct Frame {
    const Value* value;
    size_t next_arg;
    const Value* next_reader;
  };

  void open(const Value* value, State done) {
    links_[value->id].state = State::Open;
    stack_.push_back({value, 0, done == State::AfterReaders ? links_[value->id].first_reader : nullptr});
  }

  const Value* next_needed(Frame& frame) const {
    while (frame.value->op != Op::Phi && frame.next_arg < frame.value->arg_count()) {
      const Value* arg = frame.value->arg(frame.next_arg++);
      if (f_.stage != Stage::Allocated || !arg->type->is_scalar()) return arg;
    }
    return frame.next_reader == nullptr ? nullptr
                                        : std::exchange(frame.next_reader, links_[frame.next_reader->id].next_reader);
  }

  const Function& f_;
  std::span<const Value*> at_start_, at_end_;
  std::span<Links> links_;
  ArenaVector<Frame> stack_{&f_.scratch};
};

}  // namespace

void verify_memory_and_order(const Function& f) { MemoryChecker(f).check(); }

}  // namespace assay
