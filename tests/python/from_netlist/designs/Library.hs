module Library where

import Clash.Prelude

data Action = Keep | Add (Signed 8) | Shift (Index 8)

data Pair = Pair {small :: Unsigned 3, flags :: Vec 2 Bool}

topEntity ::
  Vec 3 (Signed 8) ->
  (Index 3, Signed 8) ->
  Vec 2 (Unsigned 4, Bit) ->
  Pair ->
  ( Vec 3 (Signed 8),
    (Signed 8, Signed 8),
    Vec 2 (Vec 2 (Unsigned 4)),
    Vec 5 (Signed 8),
    Index 9,
    Unsigned 4
  )
topEntity xs (i, y) pairs record =
  ( replace i y xs,
    (xs !! i) `divMod` 5,
    transpose (map fst pairs :> map (rotateR 9 . fromIntegral . snd) pairs :> Nil),
    perform action (head xs) :> satAdd SatBound y y :> maximum xs :> abs y :> y `quot` 3 :> Nil,
    fromIntegral (popCount y),
    maybe 15 (resize . bitCoerce) (elemIndex y xs)
  )
  where
    action = case flags record of
      True :> _ -> Add y
      _ :> True :> _ -> Shift (bitCoerce (small record))
      _ -> Keep

perform :: Action -> Signed 8 -> Signed 8
perform Keep x = x
perform (Add y) x = x + y
perform (Shift n) x = shiftR x (fromIntegral n)
{-# NOINLINE perform #-}

-- | A running total, and what a memory holds of the inputs.
history :: SystemClockResetEnable => Signal System (Unsigned 8) -> Signal System (Unsigned 8, Unsigned 8)
history input = bundle (total, blockRam (1 :> 2 :> 3 :> 4 :> Nil) (pure 1) writes)
  where
    total = register 100 (total + input)
    slot = register (0 :: Unsigned 2) (slot + 1)
    writes = Just <$> bundle (slot, input)
