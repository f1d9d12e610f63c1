//! Reads the model and the design from JS objects. serde-wasm-bindgen would do it in 18 kB more, since its
//! errors can print any value and it reads fields by name in any order. This asks for each field in turn.

use js_sys::{Array, Reflect};
use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};
use wasm_bindgen::{JsCast, JsValue};

/// The innermost field that could not be read.
#[derive(Debug, Default, thiserror::Error)]
#[error("the survey's model is damaged: its field {0} is missing or malformed")]
pub struct Malformed(&'static str);

impl de::Error for Malformed {
    fn custom<T>(_: T) -> Self {
        Self::default()
    }

    // The defaults of these would bring in the code that prints numbers and escapes text.
    fn invalid_type(_: de::Unexpected, _: &dyn de::Expected) -> Self {
        Self::default()
    }

    fn invalid_value(_: de::Unexpected, _: &dyn de::Expected) -> Self {
        Self::default()
    }
}

type Read<T> = Result<T, Malformed>;

pub struct Reader(pub JsValue);

impl Reader {
    fn field(&self, name: &str) -> Self {
        Self(Reflect::get(&self.0, &name.into()).unwrap_or_default())
    }

    fn number(self) -> Read<f64> {
        self.0.as_f64().ok_or_else(Malformed::default)
    }
}

/// An object's named fields, or with no names an array's entries.
struct Parts {
    whole: Reader,
    names: &'static [&'static str],
    left: std::ops::Range<u32>,
}

impl Parts {
    #[inline(never)]
    fn next(&mut self) -> Option<(Reader, &'static str)> {
        let index = self.left.next()?;
        Some(match self.names.get(index as usize) {
            Some(name) => (self.whole.field(name), name),
            None => (Reader(self.whole.0.unchecked_ref::<Array>().get(index)), ""),
        })
    }
}

impl<'de> de::SeqAccess<'de> for Parts {
    type Error = Malformed;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Read<Option<T::Value>> {
        let Some((part, name)) = self.next() else { return Ok(None) };
        seed.deserialize(part).map(Some).map_err(|inner| if inner.0.is_empty() { Malformed(name) } else { inner })
    }
}

impl<'de> de::Deserializer<'de> for Reader {
    type Error = Malformed;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Read<V::Value> {
        Err(Malformed::default())
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_bool(self.0.as_bool().ok_or_else(Malformed::default)?)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_u32(self.number()? as u32)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        visitor.visit_string(self.0.as_string().ok_or_else(Malformed::default)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        if self.0.is_null() || self.0.is_undefined() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<V::Value> {
        let length = self.0.dyn_ref::<Array>().ok_or_else(Malformed::default)?.length();
        visitor.visit_seq(Parts { whole: self, names: &[], left: 0..length })
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: &'static [&str], visitor: V) -> Read<V::Value> {
        visitor.visit_seq(Parts { whole: self, names, left: 0..names.len() as u32 })
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: &'static [&str], visitor: V) -> Read<V::Value> {
        visitor.visit_enum(Variant::of(&self, names).ok_or_else(Malformed::default)?)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 char str bytes byte_buf unit unit_struct newtype_struct tuple_struct map
        identifier ignored_any
    }
}

/// A variant's index, and its content.
struct Variant(u32, Reader);

impl Variant {
    #[inline(never)]
    fn of(whole: &Reader, names: &[&str]) -> Option<Self> {
        let variants = (0..).zip(names).map(|(index, name)| (name, Self(index, whole.field(name))));
        variants.into_iter().find(|(name, variant)| whole.0 == **name || variant.1.0.is_object()).map(|found| found.1)
    }
}

impl<'de> de::EnumAccess<'de> for Variant {
    type Error = Malformed;
    type Variant = Reader;

    fn variant_seed<V: DeserializeSeed<'de>>(self, seed: V) -> Read<(V::Value, Reader)> {
        Ok((seed.deserialize(IntoDeserializer::<Malformed>::into_deserializer(self.0))?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for Reader {
    type Error = Malformed;

    fn unit_variant(self) -> Read<()> {
        Ok(())
    }

    fn newtype_variant_seed<T: DeserializeSeed<'de>>(self, seed: T) -> Read<T::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Read<V::Value> {
        de::Deserializer::deserialize_seq(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, names: &'static [&str], visitor: V) -> Read<V::Value> {
        de::Deserializer::deserialize_struct(self, "", names, visitor)
    }
}
