// A rule's own terms, with each query replaced by its answer or by its contract in host.go.
#pragma once

#include "oracle/prove/match.h"

namespace assay::proving {

class Host {
 public:
  // A pair of addresses that a condition asked about.
  struct AddressPair {
    Node p, q;
    Term answer;
  };

  Host(Scene& scene, TypeModel& types, Data& data, Semantics& semantics, Match& match)
      : scene_(scene),
        logic_(scene.logic),
        types_(types),
        data_(data),
        semantics_(semantics),
        match_(match),
        symbols_(scene) {}

  // `nodes` gives the node of the match that each of the rule's own stands for; if empty, itself.
  Term import(const Rule& rule, Term term, std::span<const Node> nodes = {});

  std::vector<AddressPair> same_pointers, disjoint_pointers;

 private:
  Term import_node(const TermGraph& graph, const TermNode& node, std::span<const Term> operands,
                   std::span<const Node> nodes);
  Term input(uint64_t number, std::span<const Node> nodes);
  Term compare(Term x, Term y);
  Term answer(std::string_view query, unsigned width, std::span<const Term> operands);
  Term answer_about_value(std::string_view field, unsigned width, std::span<const Term> operands);
  Term answer_about_addresses(std::string_view query, std::span<const Term> operands);
  Term answer_about_symbol(std::string_view query, unsigned width, std::span<const Term> operands);
  Term is_read_only(std::span<const Term> operands);
  Term holds_symbol_bits(std::span<const Term> operands);
  // go_contracts.cpp
  Term answer_for_go(std::string_view query, unsigned width, std::span<const Term> operands);
  Term is_constant_zero(Term handle);
  // Any answer, and the same one for the same operands.
  Term free_answer(std::string_view query, unsigned width, std::span<const Term> operands);
  // A helper that may always say no, and says yes only if `truth`.
  Term promise(std::string_view query, std::span<const Term> operands, Term truth);

  Scene& scene_;
  Logic& logic_;
  TypeModel& types_;
  Data& data_;
  Semantics& semantics_;
  Match& match_;
  Symbols symbols_;
};

}  // namespace assay::proving
