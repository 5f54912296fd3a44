-- | Reads one of 500 encrypted words at a secret index.
module Retrieve where

import Clash.Prelude

topEntity :: Vec 500 (Unsigned 32) -> Index 500 -> Unsigned 32
topEntity database position = database !! position
