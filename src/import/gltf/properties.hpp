#pragma once

#include <tiny_gltf.h>

#include "core/error.hpp"
#include "core/math.hpp"

namespace rayscope::import::gltf {

/// An array of the file as a vector, or `absent` if it is empty.
template <class Vector>
Vector to_vector(const std::vector<double>& numbers, Vector absent, std::string_view name) {
    if (numbers.empty()) return absent;
    if (std::ssize(numbers) != Vector::length()) {
        throw Error("{} has {} numbers, and needs {}", name, numbers.size(), Vector::length());
    }
    for (int i = 0; i < Vector::length(); ++i) absent[i] = static_cast<float>(numbers[i]);
    return absent;
}

/// A JSON object inside an extension, which tinygltf does not interpret. An absent one has no members.
class Properties {
public:
    explicit Properties(const tinygltf::Value* value = nullptr) : value_(value) {}

    explicit operator bool() const { return value_ != nullptr; }

    Properties object(const std::string& key) const { return Properties(find(key, &tinygltf::Value::IsObject)); }

    std::vector<std::string> keys() const { return value_ ? value_->Keys() : std::vector<std::string>(); }

    int integer(const std::string& key, int absent = -1) const {
        const auto* value = find(key, &tinygltf::Value::IsInt);
        return value ? value->GetNumberAsInt() : absent;
    }

    float number(const std::string& key, float absent) const {
        const auto* value = find(key, &tinygltf::Value::IsNumber);
        return value ? static_cast<float>(value->GetNumberAsDouble()) : absent;
    }

    std::string text(const std::string& key, const std::string& absent = "") const {
        const auto* value = find(key, &tinygltf::Value::IsString);
        return value ? value->Get<std::string>() : absent;
    }

    template <class Vector>
    Vector vector(const std::string& key, Vector absent) const {
        std::vector<double> numbers;
        if (const auto* value = find(key, &tinygltf::Value::IsArray)) {
            for (const auto& item : value->Get<tinygltf::Value::Array>()) numbers.push_back(item.GetNumberAsDouble());
        }
        return to_vector(numbers, absent, key);
    }

private:
    const tinygltf::Value* find(const std::string& key, bool (tinygltf::Value::*has_type)() const) const {
        if (!value_ || !value_->Has(key)) return nullptr;
        const tinygltf::Value& value = value_->Get(key);
        if (!(value.*has_type)()) throw Error("{} is not of the type that its extension asks for", key);
        return &value;
    }

    const tinygltf::Value* value_;
};

template <class Object>
Properties extension(const Object& object, const std::string& name) {
    const auto found = object.extensions.find(name);
    return Properties(found == object.extensions.end() ? nullptr : &found->second);
}

}  // namespace rayscope::import::gltf
