//! Vorbis with more than two channels. Symphonia undoes their couplings first to last, where the specification says last
//! to first, so it is given a header that lists them in reverse.

use std::ops::Range;

/// The mappings and the modes end the header, and are much shorter than this.
const SEARCHED_BITS: usize = 8192;

struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Bits<'_> {
    fn take(&mut self, count: usize) -> Option<usize> {
        self.at += count;
        let bit = |at: usize| Some(usize::from(self.bytes.get(at / 8)? >> (at % 8) & 1));
        (self.at - count..self.at).rev().try_fold(0, |number, at| Some(number << 1 | bit(at)?))
    }

    fn zeros(&mut self, count: usize) -> Option<()> {
        (self.take(count)? == 0).then_some(())
    }

    /// A flag, and if that is set a count less one.
    fn optional_count(&mut self, bits: usize) -> Option<usize> {
        if self.take(1)? == 1 { Some(self.take(bits)? + 1) } else { Some(0) }
    }
}

/// `headers` ends with the setup header. Its mappings are found by trying each place until all that follows makes sense.
pub fn reverse_couplings(headers: &mut [u8], channels: usize) {
    let (end, step_bits) = (8 * headers.len(), 2 * channels.next_power_of_two().ilog2() as usize);
    let mut places = end.saturating_sub(SEARCHED_BITS)..end;
    let lists = places.find_map(|at| couplings(Bits { bytes: headers, at }, channels, step_bits));
    let original = headers.to_vec();
    for list in lists.into_iter().flatten() {
        let steps = list.clone().step_by(step_bits);
        for (to, from) in list.zip(steps.rev().flat_map(|step| step..step + step_bits)) {
            headers[to / 8] = headers[to / 8] & !(1 << (to % 8)) | (original[from / 8] >> (from % 8) & 1) << (to % 8);
        }
    }
}

/// Reads the mappings and the modes, as section 4.2.4 of the specification has them. Gives where each list of couplings is.
fn couplings(mut bits: Bits, channels: usize, step_bits: usize) -> Option<Vec<Range<usize>>> {
    let (mappings, mut lists) = (bits.take(6)? + 1, Vec::new());
    for _ in 0..mappings {
        bits.zeros(16)?;
        let (submaps, steps) = (bits.optional_count(4)?.max(1), bits.optional_count(8)?);
        lists.push(bits.at..bits.at + steps * step_bits);
        bits.at += steps * step_bits;
        bits.zeros(2)?;
        bits.at += 24 * submaps + if submaps > 1 { 4 * channels } else { 0 };
    }
    for _ in 0..=bits.take(6)? {
        bits.at += 1;
        bits.zeros(16)?;
        bits.zeros(16)?;
        bits.take(8).filter(|&mapping| mapping < mappings)?;
    }
    (bits.take(1)? == 1 && bits.at.div_ceil(8) == bits.bytes.len()).then_some(lists)
}
