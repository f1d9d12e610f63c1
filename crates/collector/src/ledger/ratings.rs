//! The ratings that the sampler and the live ranking use, which saves them reading the records.

use super::{items, version};
use crate::error::Result;
use askfew_study::crowd::{self, RankedItem, Rating, RatingSums, Weighting, scale_change};
use askfew_study::survey::Crowd;
use futures_util::TryStreamExt;
use sqlx::AnyConnection;
use std::collections::{HashMap, HashSet};

/// The versions with ratings that mean what ratings mean now.
async fn comparable_versions(connection: &mut AnyConnection, crowd: &Crowd) -> Result<HashSet<String>> {
    let ids: Vec<String> =
        sqlx::query_scalar("SELECT DISTINCT scale FROM crowd_ratings").fetch_all(&mut *connection).await?;
    let mut comparable = HashSet::new();
    for id in ids {
        let then = version(connection, &id).await?.and_then(|version| version.survey.crowd);
        comparable.extend(then.filter(|then| scale_change(then, crowd).is_none()).map(|_| id));
    }
    Ok(comparable)
}

/// By the item's id.
pub async fn sums(connection: &mut AnyConnection, crowd: &Crowd) -> Result<HashMap<String, RatingSums>> {
    let versions = comparable_versions(connection, crowd).await?;
    let select = "SELECT item, scale, COUNT(*), SUM(value), SUM(value * value) FROM crowd_ratings GROUP BY item, scale";
    let rows: Vec<(String, String, i64, f64, f64)> = sqlx::query_as(select).fetch_all(connection).await?;
    let mut by_item = HashMap::<_, RatingSums>::new();
    for (item, version, count, sum, squares) in rows {
        if versions.contains(&version) {
            by_item.entry(item).or_default().merge(RatingSums { count: count as f64, sum, squares });
        }
    }
    Ok(by_item)
}

/// The unweighted ranking that `estimate` would give.
pub async fn ranking(
    connection: &mut AnyConnection,
    crowd: &Crowd,
    is_excluded: impl Fn(&str) -> bool,
) -> Result<Vec<RankedItem>> {
    let versions = comparable_versions(connection, crowd).await?;
    let items = items(connection).await?;
    let places: HashMap<_, _> = items.iter().enumerate().map(|(place, item)| (&item.id, place)).collect();
    let select = "SELECT interview, item, scale, value, chance FROM crowd_ratings";
    let mut rows = sqlx::query_as::<_, (String, String, String, f64, f64)>(select).fetch(connection);
    let mut ratings = Vec::new();
    while let Some((interview, item, version, value, chance)) = rows.try_next().await? {
        let place = places.get(&item).filter(|_| versions.contains(&version) && !is_excluded(&interview));
        ratings.extend(place.map(|&item| Rating { item, value, chance, weight: 1.0 }));
    }
    Ok(tokio::task::block_in_place(|| crowd::ranking(crowd, &items, &ratings, Weighting::Stabilised)))
}
