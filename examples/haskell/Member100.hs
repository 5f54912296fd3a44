-- | Is a secret word among 100 encrypted words?
module Member100 where

import Clash.Prelude

topEntity :: Vec 100 (Unsigned 32) -> Unsigned 32 -> Bool
topEntity database query = any (== query) database
