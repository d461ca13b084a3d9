//! Time zones for `Temporal` and `Intl`. The names are those of `temporal_rs`, and the rules are jiff's, as they are for `Date`.

use crate::cache::Cache;
use glowplug_builtins::for_extensions::{now, system_time_zone, zone_timestamp};
use glowplug_vm::for_builtins::Vm;
use jiff::tz::{AmbiguousOffset, Offset};
use temporal_rs::{TimeZone, UtcOffset};
use timezone_provider::epoch_nanoseconds::EpochNanoseconds;
use timezone_provider::provider::{
    CandidateEpochNanoseconds, EpochNanosecondsAndOffset, GapEntryOffsets, IsoDateTime, NormalizedId,
    NormalizerAndResolver, ResolvedId, TimeZoneId, TimeZoneNormalizer, TimeZoneResolver, TransitionDirection,
    UtcOffsetSeconds,
};
use timezone_provider::{CompiledNormalizer, SINGLETON_IANA_NORMALIZER, TimeZoneProviderError};

const NS_PER_SECOND: i128 = 1_000_000_000;
const MINUTES_PER_DAY: i32 = 24 * 60;

type Found<T> = Result<T, TimeZoneProviderError>;

pub(super) fn zones() -> NormalizerAndResolver<CompiledNormalizer, Rules> {
    NormalizerAndResolver::new(Rules)
}

/// An offset is its minutes. The named zones come after the largest offset.
pub(super) fn encode(zone: &TimeZone) -> i32 {
    match zone {
        TimeZone::UtcOffset(offset) => offset.minutes().into(),
        TimeZone::IanaIdentifier(id) => MINUTES_PER_DAY + id.normalized.0 as i32,
    }
}

pub(super) fn decode(code: i32) -> TimeZone {
    match usize::try_from(code - MINUTES_PER_DAY) {
        Ok(index) => {
            TimeZone::IanaIdentifier(TimeZoneId { normalized: NormalizedId(index), resolved: ResolvedId(index) })
        }
        Err(_) => TimeZone::UtcOffset(UtcOffset::from_minutes(code as i16)),
    }
}

fn parse(name: &str) -> Option<TimeZone> {
    TimeZone::try_from_identifier_str_with_provider(name, &zones()).ok()
}

/// A zone's name in its proper case, or an offset in its usual form.
pub(crate) fn normalize(name: &str) -> Option<String> {
    parse(name)?.identifier_with_provider(&zones()).ok()
}

pub(crate) fn rules_of(name: &str) -> Option<jiff::tz::TimeZone> {
    match parse(name)? {
        TimeZone::UtcOffset(offset) => Some(Offset::from_seconds(offset.seconds() as i32).ok()?.to_time_zone()),
        TimeZone::IanaIdentifier(id) => Rules::of(id.resolved).ok(),
    }
}

pub(super) fn system(vm: &mut Vm) -> TimeZone {
    let zone = Cache::of(vm).system_zone.unwrap_or_else(|| identify(system_time_zone(vm)));
    *Cache::of(vm).system_zone.insert(zone)
}

/// A zone that has no name, as with `TZ=JST-9`, is known by its present offset.
fn identify(own: &jiff::tz::TimeZone) -> TimeZone {
    own.iana_name().and_then(|name| parse(name)?.primary_identifier_with_provider(&zones()).ok()).unwrap_or_else(|| {
        match own.to_offset(zone_timestamp(now())).seconds() / 60 {
            0 => TimeZone::utc_with_provider(&zones()),
            minutes => TimeZone::UtcOffset(UtcOffset::from_minutes(minutes as i16)),
        }
    })
}

pub(crate) fn system_name(vm: &mut Vm) -> String {
    system(vm).identifier_with_provider(&zones()).unwrap_or_default()
}

pub(crate) fn primary_names() -> Vec<&'static str> {
    let is_primary = |index| CompiledNormalizer.canonicalized(NormalizedId(index)) == Ok(NormalizedId(index));
    let all = SINGLETON_IANA_NORMALIZER.normalized_identifiers.iter().enumerate();
    let mut names: Vec<_> = all
        .filter(|&(index, _)| is_primary(index) && Rules::of(ResolvedId(index)).is_ok())
        .map(|(_, name)| name)
        .collect();
    names.sort_unstable();
    names
}

/// A zone's resolved id is the number of its name.
pub(super) struct Rules;

impl Rules {
    fn of(id: ResolvedId) -> Found<jiff::tz::TimeZone> {
        let name = CompiledNormalizer.identifier(NormalizedId(id.0))?;
        jiff::tz::TimeZone::get(name).map_err(|_| TimeZoneProviderError::Range("Unknown time zone identifier"))
    }
}

/// The second that a time falls in, moved into jiff's range of years if need be, and how many nanoseconds it was moved back.
fn within_range(nanoseconds: i128) -> (jiff::Timestamp, i128) {
    let second = nanoseconds.div_euclid(NS_PER_SECOND);
    let timestamp = zone_timestamp(second as i64 * 1000);
    (timestamp, second * NS_PER_SECOND - timestamp.as_nanosecond())
}

fn seconds(offset: Offset) -> UtcOffsetSeconds {
    UtcOffsetSeconds(offset.seconds().into())
}

impl TimeZoneResolver for Rules {
    fn get_id(&self, name: &[u8]) -> Found<ResolvedId> {
        // A few of the names are of zones that the database no longer has.
        let id = ResolvedId(CompiledNormalizer.normalized(name)?.0);
        Rules::of(id).map(|_| id)
    }

    fn candidate_nanoseconds_for_local_epoch_nanoseconds(
        &self,
        id: ResolvedId,
        local: IsoDateTime,
    ) -> Found<CandidateEpochNanoseconds> {
        let local = local.as_nanoseconds().0;
        let at = |offset: Offset| EpochNanosecondsAndOffset {
            ns: EpochNanoseconds(local - i128::from(offset.seconds()) * NS_PER_SECOND),
            offset: seconds(offset),
        };
        let clock = Offset::UTC.to_datetime(within_range(local).0);
        Ok(match Rules::of(id)?.to_ambiguous_timestamp(clock).offset() {
            AmbiguousOffset::Unambiguous { offset } => CandidateEpochNanoseconds::One(at(offset)),
            AmbiguousOffset::Fold { before, after } => CandidateEpochNanoseconds::Two([at(before), at(after)]),
            AmbiguousOffset::Gap { before, after } => {
                let transition = self.get_time_zone_transition(id, at(after).ns.0, TransitionDirection::Next)?;
                CandidateEpochNanoseconds::Zero(GapEntryOffsets {
                    offset_before: seconds(before),
                    offset_after: seconds(after),
                    transition_epoch: transition.unwrap_or(at(before).ns),
                })
            }
        })
    }

    fn transition_nanoseconds_for_utc_epoch_nanoseconds(&self, id: ResolvedId, time: i128) -> Found<UtcOffsetSeconds> {
        Ok(seconds(Rules::of(id)?.to_offset(within_range(time).0)))
    }

    fn get_time_zone_transition(
        &self,
        id: ResolvedId,
        time: i128,
        direction: TransitionDirection,
    ) -> Found<Option<EpochNanoseconds>> {
        /// A transition this near to a time that was moved is one of a yearly rule, and moves back with it.
        const RECURRING: i128 = 2 * 366 * temporal_rs::NS_PER_DAY as i128;
        let zone = Rules::of(id)?;
        // The database also has transitions that change only the abbreviation.
        let changes_offset =
            |at: &jiff::Timestamp| zone.to_offset(*at) != zone.to_offset(zone_timestamp(at.as_millisecond() - 1));
        let is_next = matches!(direction, TransitionDirection::Next);
        let (from, moved) = within_range(if is_next { time } else { time + NS_PER_SECOND - 1 });
        let found = match is_next {
            true => zone.following(from).map(|transition| transition.timestamp()).find(changes_offset),
            false => zone.preceding(from).map(|transition| transition.timestamp()).find(changes_offset),
        };
        Ok(found
            .map(|at| at.as_nanosecond())
            .map(|at| EpochNanoseconds(if (at - from.as_nanosecond()).abs() < RECURRING { at + moved } else { at })))
    }
}
