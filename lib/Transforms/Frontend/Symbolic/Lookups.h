//===- Lookups.h - Reads and writes of packed digits ------------*- C++ -*-===//
//
// A read at a secret index is a `Choose`, which takes a CMUX for each digit of
// each choice; or a `Lookup`, whose CMUXes each move a thousand digits, but
// which ends a circuit. A lookup reads the whole row that the loops around the
// read will want, and so runs once, before them. A `Store` is the like for a
// write.
//
//===----------------------------------------------------------------------===//

#ifndef SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LOOKUPS_H
#define SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LOOKUPS_H

#include "lib/Transforms/Frontend/Symbolic/Arrays.h"

namespace scytale::frontend {

/// Whether a term is a word that exists outside any circuit.
bool isStoredWord(const Term *term);
/// Whether it is one, or an extension of one, which is stored as that word.
bool isExtendedWord(const Term *term);

/// The stored word whose low bits `index` is, or else `index`.
const Term *findIndexWord(const Term *index);

/// The most CMUXes that a digit passes in a packed access along secret `axes`.
unsigned countPath(ArrayRef<Address::Axis> axes, bool isWrite);

/// Whether that access to `table`, from the public `position`, is cheaper than
/// one in a circuit.
bool isPackedCheaper(const Term *table, const Term *position,
                     ArrayRef<Address::Axis> axes, bool isWrite);

/// The element of `table` at the public `position` plus `axes`, by a lookup.
Term *lookUp(Graph &graph, Arithmetic &math, Term *table, Term *position,
             ArrayRef<Address::Axis> axes);

/// The table that a run of stores began with.
const Term *findFirstTable(const Term *table);

/// Whether a write along `axes` reaches enough of a table for a store, which
/// adds noise to all of it.
bool reachesMost(const Term *table, ArrayRef<Address::Axis> axes);

/// `table` with `element` at `position` plus `axes`. Writes to the columns of
/// one row become one store.
Term *store(Graph &graph, Arithmetic &math, Term *table, Term *position,
            ArrayRef<Address::Axis> axes, Term *element);

/// One of two tables that stores have made of the same table, by stores that
/// write either their row or the old one. Null, if they are no such tables.
Term *selectStores(Graph &graph, Arithmetic &math, Term *condition,
                   Term *ifTrue, Term *ifFalse);

} // namespace scytale::frontend

#endif // SCYTALE_TRANSFORMS_FRONTEND_SYMBOLIC_LOOKUPS_H
